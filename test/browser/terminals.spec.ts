import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import {
  agentRow,
  button,
  enter,
  focusTerminal,
  hostScreen,
  pane,
  screen,
  startPractice,
  startScript,
  test,
} from './console-page.ts';
import { chooseFromScreen } from './terminal-page.ts';

test('a reload keeps the screen and the scrollback', async ({ page, host }) => {
  await startScript(host, 'counter', 'read go; seq -f "line-%03g" 600; cat');
  await enter(page, 'counter', 'go');
  await expect(screen(page, 'counter')).toContainText('line-600');
  const before = await screen(page, 'counter').textContent();
  expect(before).not.toContain('line-001');

  await page.reload();
  await expect(screen(page, 'counter')).toHaveText(before!);
  await focusTerminal(page, 'counter');
  // The earliest lines come with a second snapshot.
  await expect(async () => {
    for (let pages = 0; pages < 15; pages++) await page.keyboard.press('Shift+PageUp');
    expect(await screen(page, 'counter').textContent()).toContain('line-001');
  }).toPass();
});

test('an exit shows its code under the last output, then restarts or closes', async ({ page, host }) => {
  await startScript(host, 'brief', 'echo started; read word; echo "last $word"; exit 3');
  await enter(page, 'brief', 'words');
  await expect(pane(page, 'brief')).toContainText('Exited with code 3');
  await expect(screen(page, 'brief')).toContainText('last words');

  await button(page, 'Restart').click();
  await expect(screen(page, 'brief')).toHaveText('started');
  await enter(page, 'brief', 'again');
  await button(page, 'Close').click();
  await expect(button(page, 'Try two practice agents')).toBeVisible();
  await expect(agentRow(page, 'brief')).toBeVisible();
});

test('a killed agent shows its signal and needs the human', async ({ page, host }) => {
  await startScript(host, 'doomed', 'read go; kill -KILL $$');
  await enter(page, 'doomed', 'go');
  await expect(pane(page, 'doomed')).toContainText('Ended by signal SIGKILL');
  await expect(page.getByRole('region', { name: 'Needs you' })).toContainText('doomed crashed');
});

test('the view leaves terminal queries to the host', async ({ page, host }) => {
  const typed: string[] = [];
  page.on('websocket', (socket) =>
    socket.on('framesent', ({ payload }) => {
      const frame = JSON.parse(String(payload));
      if (frame.type === 'input') typed.push(frame.data);
    }),
  );
  const queries = [
    '[c',
    '[>c',
    '[5n',
    '[6n',
    '[?6n',
    '[4$p',
    '[?2004$p',
    '[>q',
    'P$qm\x1b\\',
    ']4;1;?\x07',
    ']10;?\x07',
    ']11;?\x07',
    ']12;?\x07',
  ];
  await startScript(
    host,
    'asker',
    `read go; printf %s '${queries.map((query) => `\x1b${query}`).join('')}asked'; cat`,
  );
  await enter(page, 'asker', 'a');
  await expect(screen(page, 'asker')).toContainText('asked');
  await page.keyboard.type('z');
  await expect.poll(() => typed.join('')).toBe('a\rz');
});

test('output far past the flow-control window all arrives', async ({ page, host }) => {
  await startScript(host, 'flood', 'read go; seq 200000; echo drained; cat');
  await enter(page, 'flood', 'go');
  await expect(screen(page, 'flood')).toContainText('200000drained');
});

test('the viewer that was used last sets the size, and the other follows', async ({ page, host }) => {
  await startScript(host, 'shared', 'while read label; do echo "$label=$(stty size)."; done');
  const rows = (viewer: Page) => screen(viewer, 'shared').locator('> div').count();
  await expect.poll(() => rows(page)).toBeGreaterThan(40);
  const tall = await rows(page);

  const small = await page.context().newPage();
  await small.setViewportSize({ width: 1000, height: 400 });
  await small.goto(host.url);
  await expect.poll(() => rows(page)).toBeLessThan(24);
  await enter(small, 'shared', 'small');
  await expect(screen(small, 'shared')).toContainText(`small=${await rows(page)} `);

  await enter(page, 'shared', 'tall');
  await expect.poll(async () => (await hostScreen(host, 'shared')).text).toContain(`tall=${tall} `);
});

test('new agents and their menus never take the keyboard, and F6 leaves a terminal', async ({
  page,
  host,
}) => {
  await startScript(host, 'mine', 'cat');
  await pane(page, 'mine').locator('.xterm-screen').click();
  await startPractice(host, 'asker');
  await host.call('POST /api/terminals/:agent/input', { agent: 'asker', data: 'menu\r' });
  await expect(page.getByRole('region', { name: 'Needs you' })).toContainText(
    'asker is asking you something',
  );
  await expect(pane(page, 'mine').getByRole('textbox')).toBeFocused();

  await page.keyboard.press('F6');
  await expect(page.getByRole('complementary', { name: 'Chosen agent' })).toBeFocused();
  await button(page, 'Go to it').click();
  await expect(screen(page, 'asker')).toContainText('Allow this pretend command?');
});

test('a hyperlink in a terminal opens outside, unless it is not a web address', async ({ page, host }) => {
  const link = (url: string, text: string) => `printf '\\033]8;;${url}\\007${text}\\033]8;;\\007\\n'`;
  await startScript(
    host,
    'links',
    `read go; ${link('file:///tmp', 'a-file')}; ${link(`${host.url}/api/health`, 'a-page')}; cat`,
  );
  const opened: string[] = [];
  await page.exposeFunction('open', (url: string) => void opened.push(url));
  await enter(page, 'links', 'go');
  // A redraw forgets the link under the pointer, and the terminal is still taking its size.
  await expect(async () => {
    for (const text of ['a-file', 'a-page'])
      await screen(page, 'links').getByText(text).click({ force: true });
    expect(new Set(opened)).toEqual(new Set([`${host.url}/api/health`]));
  }).toPass();
});

test('24 terminals all paint, and paint again when revisited', async ({ page, host }) => {
  const names = Array.from({ length: 24 }, (_, at) => `t${at + 10}`);
  for (const name of names) await startScript(host, name, `echo "this is ${name}"; exec cat`);
  for (const name of [...names, ...names]) {
    await page.getByRole('tab', { name }).click();
    await expect(screen(page, name)).toHaveText(`this is ${name}`);
  }
});

test('output that comes byte by byte and overflows the scrollback looks the same after a reload', async ({
  page,
  host,
}) => {
  await host.call('PUT /api/settings/:key', { key: 'terminal.scrollback', value: 20 });
  const program = `
    const lines = Array.from({ length: 120 }, (_, at) => '\\x1b[3' + (at % 7 + 1) + 'm請 ' + at + '\\x1b[0m\\n');
    const rule = '─'.repeat(30);
    const bytes = Buffer.from(lines.join('') + rule + '\\n❯ a draft\\n' + rule + '\\n  no AI\\x1b[2A\\x1b[10G');
    const drip = (at) => at < bytes.length && process.stdout.write(bytes.subarray(at, at + 1), () => setTimeout(drip, 0, at + 1));
    process.stdin.once('data', () => drip(0));`;
  const script = join(host.scratch, 'practice.cjs');
  writeFileSync(script, program);
  await host.call('POST /api/terminals', {
    name: 'drip',
    profile: 'practice',
    command: [process.execPath, script],
  });
  await enter(page, 'drip', '');
  await expect.poll(async () => (await hostScreen(host, 'drip')).state).toBe('draft');
  await expect(screen(page, 'drip')).toContainText(/請 119.*no AI/);
  const before = { host: await hostScreen(host, 'drip'), view: await screen(page, 'drip').textContent() };

  await page.reload();
  await expect(screen(page, 'drip')).toHaveText(before.view!);
  expect(await hostScreen(host, 'drip')).toEqual(before.host);
});

test('5,000 lines that stream into a hidden tab are all there on return', async ({ page, host, context }) => {
  await startScript(host, 'hidden', 'read go; seq 5000; cat');
  await startScript(host, 'shown', 'cat');
  await focusTerminal(page, 'hidden');
  await focusTerminal(page, 'shown');
  await host.call('POST /api/terminals/:agent/input', { agent: 'hidden', data: '\r' });
  await expect.poll(async () => (await hostScreen(host, 'hidden')).text).toContain('5000');

  let snapshots = 0;
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => (snapshots += Number(payload.includes('"snapshot"')))),
  );
  await focusTerminal(page, 'hidden');
  // The second has the whole scrollback, and would clear a selection.
  await expect.poll(() => snapshots).toBe(2);
  await expect(screen(page, 'hidden')).toContainText('5000');
  await context.grantPermissions(['clipboard-read']);
  await chooseFromScreen(page, 'hidden', 'Select all');
  await chooseFromScreen(page, 'hidden', 'Copy');
  const lines = Array.from({ length: 5000 }, (_, at) => at + 1).join('\n');
  await expect
    .poll(async () => (await page.evaluate(() => navigator.clipboard.readText())).trim())
    .toBe(lines);
});

test('wide characters and emoji take two cells, in any font size', async ({ page, host }) => {
  const rows = ['12345678', '請收信箱', '안녕하세', '😀🚀✅🎉'];
  await startScript(
    host,
    'wide',
    `printf '%s\\033[1m|\\033[0m\\n' ${rows.join(' ')}; while read go; do stty size; done`,
  );
  const bars = screen(page, 'wide').getByText('|', { exact: true });
  const spread = async () => {
    const lefts = await bars.evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().left));
    return Math.max(...lefts) - Math.min(...lefts);
  };
  await expect(bars).toHaveCount(rows.length);
  await expect.poll(spread).toBeLessThan(1);
  const height = () => screen(page, 'wide').locator('> div').count();
  await expect.poll(height).toBeGreaterThan(40);

  await button(page, 'Settings').click();
  await page.getByRole('textbox', { name: 'Terminal font', exact: true }).fill('No Such Font; }');
  await page.keyboard.press('Enter');
  await focusTerminal(page, 'wide');
  await expect(screen(page, 'wide')).toHaveCSS('font-family', /^"No Such Font; }", .*monospace$/);
  await host.call('PUT /api/settings/:key', { key: 'terminal.fontSize', value: 24 });
  await expect(screen(page, 'wide')).toHaveCSS('font-size', '24px');
  await expect.poll(height).toBeLessThan(30);
  await expect.poll(spread).toBeLessThan(1);
});

test('find counts matches, steps into the scrollback, and hands the keyboard back', async ({
  page,
  host,
}) => {
  await startScript(host, 'log', 'echo Needle first; seq 200; echo needle second; echo needle third; cat');
  await expect(screen(page, 'log')).toContainText('needle third');
  await button(page, 'Find in the terminal').click();
  const count = page.getByRole('search').getByRole('status');
  await page.keyboard.type('needle');
  await expect(count).toHaveText('3 of 3');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await expect(count).toHaveText('1 of 3');
  await expect(screen(page, 'log')).toContainText('Needle first');
  await page.keyboard.type('s');
  await expect(count).toHaveText('No match');
  await page.keyboard.press('Backspace');
  await button(page, 'Match case').click();
  await expect(count).toHaveText('2 of 2');

  await page.keyboard.press('Escape');
  await expect(pane(page, 'log').getByRole('textbox')).toBeFocused();
});
