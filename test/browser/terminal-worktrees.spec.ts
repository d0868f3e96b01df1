import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { button, chooseFromMenu, enter, pane, test } from './console-page.ts';

test('a worktree shows its branch and changes, and goes only once its work is named and given up', async ({
  page,
  host,
}) => {
  const repository = join(host.scratch, 'shop');
  mkdirSync(repository);
  const git = (...words: string[]) => execFileSync('git', words, { cwd: repository, env: host.env });
  git('init', '--quiet');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--allow-empty', '-m', 'Begin');

  await button(page, 'New agent').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('radio', { name: /^Shell/ }).check();
  await dialog.getByLabel('Folder').fill(repository);
  await dialog.getByLabel('Give it a git worktree of its own').check();
  await dialog.getByLabel('Branch').fill('checkout-page');
  await button(page, 'Start').click();
  await enter(page, 'shell', 'echo draft > notes.txt');
  await expect(pane(page, 'shell')).toContainText('checkout-page±1');
  const [worktree] = await host.call('GET /api/worktrees', {});

  await chooseFromMenu(page, 'shell', 'Remove its worktree…');
  await button(page, 'Remove').click();
  await expect(dialog.getByRole('alert')).toContainText('notes.txt');
  await expect(button(page, 'Discard and remove')).toBeDisabled();
  await button(page, 'Cancel').click();

  await chooseFromMenu(page, 'shell', 'Remove…');
  await button(page, 'Remove').click();
  await button(page, 'Remove the worktree of shell').click();
  await button(page, 'Remove').click();
  await dialog.getByLabel('Discard this work for good').check();
  expect(existsSync(join(worktree!.path, 'notes.txt'))).toBe(true);
  await button(page, 'Discard and remove').click();
  await expect(page.getByRole('region', { name: 'Worktrees left behind' })).toBeHidden();
  await expect.poll(() => existsSync(worktree!.path)).toBe(false);
});
