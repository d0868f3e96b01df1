import { expect, type Page } from '@playwright/test';
import { button, pane, prompts, screen, threads } from './console-page.ts';
import { fileRows, preview } from './files-page.ts';
import { command } from './palette-page.ts';

type Visit = (name: string, page: Page) => Promise<void>;

/** Stops at each view, panel, menu and dialog of a console that `fillConsole` has filled, at any width. */
export async function tour(page: Page, visit: Visit) {
  const main = page.getByRole('main');
  const go = (words: string) => () => command(page, words);
  const click =
    (name: string | RegExp, role: 'button' | 'tab' | 'menuitem' = 'button') =>
    () =>
      page.getByRole(role, { name, exact: true }).first().click();
  const shows = (text: string) => () => expect(main).toContainText(text);
  async function stop(name: string, ...steps: (() => Promise<unknown>)[]) {
    for (const step of steps) await step();
    await expect(page.locator('.state-loading')).toHaveCount(0);
    await visit(name, page);
  }
  async function popup(name: string, ...steps: (() => Promise<unknown>)[]) {
    const shown = page.locator('[role=dialog], [role=menu]');
    await stop(name, ...steps, () => expect(shown).toHaveCount(1));
    await page.keyboard.press('Escape');
    await expect(shown).toHaveCount(0);
  }

  const isNarrow = await page.getByRole('navigation', { name: 'Columns' }).isVisible();
  await stop('terminals', go('agent ping'), ...(isNarrow ? [] : [go('split right')]), () =>
    expect(screen(page, 'ping')).toContainText('Answer'),
  );
  await stop('find', go('find in'), () => page.keyboard.type('mail'));
  await page.keyboard.press('Escape');
  await popup('agent menu', () =>
    pane(page, 'ping').getByRole('button', { name: 'Actions for ping' }).click(),
  );
  await popup('palette', () => page.keyboard.press('Control+Shift+P'));
  await popup('shortcuts', go('keyboard shortcuts'));
  await popup('new agent', go('new agent'));
  await popup('rename', go('ping rename'));
  await popup('remove', go('ping remove'));
  await stop('agent elsewhere', go('docs@bob'));
  await stop('exited agent', go('tests'));
  if (isNarrow) await stop('agents', click(/^Agents/));

  await stop('inbox', go('ping: inbox'));
  await stop('thread', () => threads(page).last().click());
  await stop('rings', click('Rings', 'tab'));
  await stop('files', go('ping: files'), () => expect(fileRows(page)).toHaveCount(2));
  await popup('table preview', () => preview(page, 'orders.csv'));
  await popup('versions', click('Actions for orders.csv'), click('Versions…', 'menuitem'));

  await stop('room', go('rooms'), shows('Which schema?'));
  await popup('start rounds', click('Start rounds…'));
  await popup('new room', click('New room'));
  await popup('adopt', click('Actions for the project'), click(/^Bridge a chatrooms/, 'menuitem'));
  await stop('round', go('release'), shows('Numbers'));
  await stop('board', go('board'), shows('T-001'));
  await popup('task', () => main.getByText('Move the orders table').click());
  await popup('new task', click('New task'));
  await stop(
    'search',
    go('search'),
    () => main.getByRole('searchbox').fill('schema'),
    shows('Which schema?'),
  );

  await stop('approvals', go('approvals'), () => expect(prompts(page).first()).toBeVisible());
  await stop(
    'verdicts',
    () => button(page, 'Reject').last().click(),
    click('History', 'tab'),
    shows('Rejected'),
  );
  await stop('policies', () => main.getByRole('tab').last().click());
  await stop('doorbell', go('view doorbell'));
  await stop('decision', () => main.getByRole('button', { name: /Rang/ }).first().click());
  await popup('export', click('This was wrong'));

  await stop('settings', go('view settings'));
  for (const tab of ['Team', 'Containers', 'Tokens']) await stop(tab.toLowerCase(), click(tab, 'tab'));
  await stop('phone', click('Phone', 'tab'), click('Show a QR code'), () =>
    page.getByLabel('QR code').waitFor(),
  );

  const link = await page.getByRole('textbox', { name: 'Pairing link' }).inputValue();
  const viewport = { width: 390, height: 844 };
  const device = await page
    .context()
    .browser()!
    .newContext({ viewport, hasTouch: true, ignoreHTTPSErrors: true });
  const phone = await device.newPage();
  await phone.goto(new URL(link).origin);
  await phone.getByRole('heading').waitFor();
  await visit('signed out', phone);
  await phone.goto(link);
  await phone.getByRole('tab', { name: /ping/ }).tap();
  await expect(screen(phone, 'ping')).toContainText('Answer');
  await visit('paired phone', phone);
  await device.close();
}
