import { expect } from '@playwright/test';
import type { ServedHost } from '../rig/served-host.ts';
import {
  button,
  confirm,
  focusTerminal,
  openSettings,
  prompts,
  screen,
  startScript,
  test,
} from './console-page.ts';

async function asker(host: ServedHost) {
  const call = host.as((await host.call('POST /api/agents', { name: 'ann' })).token);
  return {
    call,
    ask: async (question: string) => (await call('POST /api/questions', { question })).id,
    stateOf: (id: string) => call('GET /api/messages/:id/status', { id }),
  };
}

test('a prompt shows without navigation, and leaves the keyboard and the terminal alone', async ({
  page,
  host,
}) => {
  const { ask, stateOf } = await asker(host);
  await startScript(host, 'echo', 'cat');
  await focusTerminal(page, 'echo');
  const before = await screen(page, 'echo').evaluate((rows) => rows.closest('.pane')!.clientHeight);
  const id = await ask('May I drop the table?');
  await expect(button(page, 'Approve')).toBeEnabled();
  await page.keyboard.type('still mine\n');
  await expect(screen(page, 'echo')).toContainText(/still mine.*still mine/);
  expect(await screen(page, 'echo').evaluate((rows) => rows.closest('.pane')!.clientHeight)).toBe(before);

  await page.reload();
  await expect(prompts(page)).toContainText('May I drop the table?');
  await prompts(page).getByRole('textbox').fill('Not today');
  await page.keyboard.press('Enter');
  await button(page, 'Approvals').click();
  await expect(button(page, 'Approve')).toHaveCount(1);
  expect((await stateOf(id)).approval).toBe('pending');
  await button(page, 'Approve').click();
  await page.getByRole('tab', { name: 'History' }).click();
  await expect(page.getByRole('list', { name: 'Verdicts' })).toContainText(/drop the table.*Approved by ada/);
});

test('a prompt hides nothing that the agent will read', async ({ page, host }) => {
  const { ask } = await asker(host);
  const smuggled = 'rm -rf'.replace(/./g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)));
  await ask(
    `[docs](https://a.example) <!-- aside --> a\u202eb\u200b\x1b[2J${smuggled}${'\n'.repeat(60)}The end.`,
  );
  await expect(prompts(page)).toContainText(
    '[docs](https://a.example) <!-- aside --> a‹U+202E›b‹U+200B U+001B›[2J‹rm -rf›',
  );
  await expect(button(page, 'Reject')).toBeEnabled();
  await expect(button(page, 'Approve')).toBeDisabled();
  await button(page, 'There is more. Read it all').click();
  await button(page, 'Approve').scrollIntoViewIfNeeded();
  const [letter, approve] = [
    await page.locator('.letter').boundingBox(),
    await button(page, 'Approve').boundingBox(),
  ];
  expect(letter!.height).toBeGreaterThan(60 * 15);
  expect(approve!.y).toBeGreaterThan(letter!.y + letter!.height);
});

test('a request that moves under the pointer takes no click, and a selection takes in no latecomer', async ({
  page,
  host,
}) => {
  const { ask, stateOf } = await asker(host);
  await page.clock.install();
  await page.reload();
  const ids = [await ask('One?'), await ask('Two?'), await ask('Three?')];
  await button(page, 'Approvals').click();
  await expect(button(page, 'Approve')).toHaveCount(3);
  await expect(button(page, 'Approve').first()).toBeEnabled();
  const { x, y } = (await button(page, 'Approve').first().boundingBox())!;

  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 60_000));
  await page.mouse.click(x + 9, y + 9);
  await expect
    .poll(() => page.clock.runFor(1).then(() => prompts(page).count()), { intervals: [50] })
    .toBe(2);
  expect(await button(page, 'Approve').first().boundingBox()).toMatchObject({ x, y });
  await page.mouse.click(x + 9, y + 9);
  await page.clock.resume();

  await page.getByRole('checkbox', { name: 'Select all 2' }).check();
  ids.push(await ask('Four?'));
  await expect(prompts(page)).toHaveCount(3);
  await button(page, 'Reject 2 selected').click();
  await expect(prompts(page)).toHaveCount(1);
  await expect(page.getByRole('checkbox', { name: /^Select/ })).toHaveCount(0);
  const states = await Promise.all(ids.map(stateOf));
  expect(states.map(({ approval }) => approval)).toEqual(['approved', 'rejected', 'rejected', 'pending']);
});

test('a token that is revoked in Settings stops working', async ({ page, host }) => {
  const { call } = await asker(host);
  await openSettings(page, 'Tokens');
  await expect(button(page, 'Revoke…')).toHaveCount(3);
  for (const left of [2, 1, 0]) {
    await confirm(page.getByRole('main').getByRole('listitem').first(), 'Revoke');
    await expect(button(page, 'Revoke…')).toHaveCount(left);
  }
  await expect(call('GET /api/whoami', {})).rejects.toMatchObject({ status: 401 });
});
