import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import type { ServedHost } from '../rig/served-host.ts';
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

/** Starts a program that stores every byte it is sent, and returns their reader. */
async function startRecorder(page: Page, host: ServedHost) {
  await startScript(host, 'recorder', 'stty raw -echo; : > keys; printf ready; cat >> keys');
  await expect(screen(page, 'recorder')).toContainText('ready');
  await focusTerminal(page, 'recorder');
  return () => readFileSync(join(host.scratch, 'keys'), 'utf8');
}

test('a reload keeps the screen and the scrollback', async ({ page, host }) => {
  await startScript(host, 'counter', 'read go; seq -f "line-%03g" 120; cat');
  await enter(page, 'counter', 'go');
  await expect(screen(page, 'counter')).toContainText('line-120');
  const before = await screen(page, 'counter').textContent();
  expect(before).not.toContain('line-001');

  await page.reload();
  await expect(screen(page, 'counter')).toHaveText(before!);
  await focusTerminal(page, 'counter');
  for (let pages = 0; pages < 3; pages++) await page.keyboard.press('Shift+PageUp');
  await expect(screen(page, 'counter')).toContainText('line-001');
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

test('composed text arrives once, byte for byte', async ({ page, host }) => {
  const received = await startRecorder(page, host);
  const browser = await page.context().newCDPSession(page);
  let expected = '';
  for (const text of ['안녕하세요', '請收信']) {
    await browser.send('Input.imeSetComposition', {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    });
    await browser.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key: 'Enter',
      windowsVirtualKeyCode: 229,
    });
    await browser.send('Input.insertText', { text });
    expected += text;
    await expect.poll(received).toBe(expected);
  }
});

test('Ctrl+C copies a selection, and interrupts when there is none', async ({ page, host }) => {
  test.skip(process.platform === 'darwin', 'macOS copies with the Command key');
  const received = await startRecorder(page, host);
  await pane(page, 'recorder')
    .locator('.xterm-screen')
    .dblclick({ position: { x: 12, y: 6 } });
  await page.keyboard.press('Control+c');
  await page.keyboard.press('Control+Shift+V');
  await expect.poll(received).toBe('ready');
  await page.keyboard.press('Control+c');
  await expect.poll(received).toBe('ready\x03');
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

test('the grid says when there are more terminals than it shows', async ({ page, host }) => {
  for (const name of ['a', 'b', 'c', 'd', 'e', 'f', 'g']) await startScript(host, name, 'cat');
  await button(page, 'Side by side').click();
  await expect(page.getByText('1–6 of 7')).toBeVisible();
  await button(page, 'Next terminals').click();
  await expect(pane(page, 'g')).toBeVisible();
});
