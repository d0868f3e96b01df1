import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import { sentences } from '#shared/sentences.ts';
import type { ServedHost } from '../rig/served-host.ts';
import { focusTerminal, hostScreen, pane, screen, startPractice, startScript, test } from './console-page.ts';
import { chooseFromScreen } from './terminal-page.ts';

/** Starts a program that stores every byte it is sent, and returns their reader. */
async function startRecorder(page: Page, host: ServedHost, greeting = 'ready') {
  await startScript(host, 'recorder', `stty raw -echo; : > keys; printf '${greeting}'; cat >> keys`);
  await expect(screen(page, 'recorder')).toContainText('ready');
  await focusTerminal(page, 'recorder');
  return () => readFileSync(join(host.scratch, 'keys'), 'utf8');
}

async function dropFile(page: Page, agent: string, name: string) {
  const dataTransfer = await page.evaluateHandle((fileName) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['dropped words'], fileName));
    return transfer;
  }, name);
  await screen(page, agent).dispatchEvent('drop', { dataTransfer });
}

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

test('no ring comes while text is being composed', async ({ page, host }) => {
  await startPractice(host, 'writer');
  await focusTerminal(page, 'writer');
  const browser = await page.context().newCDPSession(page);
  const compose = (text: string) =>
    browser.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
  const reason = async () => (await host.call('GET /api/doorbell/agents/:agent', { agent: 'writer' })).code;
  await compose('안녕');
  await host.call('POST /api/messages', { to: 'writer', content: 'Hello' });
  await expect.poll(reason).toBe('typing');
  // Longer than a key counts as typing, so only the open composition can still be holding the bell.
  await page.waitForTimeout(2500);
  expect(await reason()).toBe('typing');

  await compose('');
  await expect(screen(page, 'writer')).toContainText(sentences.en.mail);
});

test('Shift+Enter breaks the line in an agent’s box', async ({ page, host }) => {
  await startPractice(host, 'helper');
  await focusTerminal(page, 'helper');
  await expect(pane(page, 'helper')).toContainText('Idle');
  await page.keyboard.type('upper');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type('lower');
  await expect.poll(async () => (await hostScreen(host, 'helper')).text).toMatch(/❯ upper *\n {2}lower/);
});

for (const profile of ['shell', 'practice', 'claude-code'])
  test(`Shift+Enter is a plain Enter to a shell in a terminal of the ${profile} profile`, async ({
    page,
    host,
  }) => {
    const command = ['/bin/sh', '-c', 'while read -r line; do echo "[$line]"; done'];
    await host.call('POST /api/terminals', { name: 'left', profile, command });
    await focusTerminal(page, 'left');
    for (const key of ['a', 'Shift+Enter', 'b', 'Enter']) await page.keyboard.press(key);
    await expect(screen(page, 'left')).toContainText(/\[a\].*\[b\]/);
  });

test('pasted text cannot end its own bracketed paste, by key or by menu', async ({ page, host, context }) => {
  const received = await startRecorder(page, host, String.raw`\033[?2004hready`);
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(() => navigator.clipboard.writeText('one\x1b[201~\x03\x9b201~\n\ttwo'));
  const once = '\x1b[200~one[201~201~\r\ttwo\x1b[201~';
  await page.keyboard.press(process.platform === 'darwin' ? 'Meta+v' : 'Control+Shift+V');
  await expect.poll(received).toBe(once);
  await chooseFromScreen(page, 'recorder', 'Paste');
  await expect.poll(received).toBe(once + once);
  await expect(pane(page, 'recorder').getByRole('textbox')).toBeFocused();
});

test('a file dropped in a browser is uploaded, and a shell can read it by the inserted path', async ({
  page,
  host,
}) => {
  await host.call('POST /api/terminals', { name: 'sh', profile: 'shell', command: ['/bin/sh'] });
  await focusTerminal(page, 'sh');
  await page.keyboard.type('cat ');
  await dropFile(page, 'sh', "it's $(a) 報告.txt");
  await expect(screen(page, 'sh')).toContainText('.txt');
  await page.keyboard.press('Enter');
  await expect(screen(page, 'sh')).toContainText('dropped words');
});

test('the app inserts a file’s own path, and control characters in it do not become keys', async ({
  page,
  host,
}) => {
  const folder = join(host.scratch, 'my files');
  const name = "a\nb\x03\x1b'\\.txt";
  mkdirSync(folder);
  writeFileSync(join(folder, name), 'words on disk');
  await page.addInitScript((within) => {
    const pathOf = (file: File) => `${within}/${file.name}`;
    Object.assign(window, { sconsoleNative: { pathOf, onCommand: () => () => {} } });
  }, folder);
  await page.reload();
  await host.call('POST /api/terminals', { name: 'sh', profile: 'shell', command: ['bash', '--norc'] });
  await focusTerminal(page, 'sh');
  await page.keyboard.type('cat ');
  await dropFile(page, 'sh', name);
  await page.keyboard.press('Enter');
  await expect(screen(page, 'sh')).toContainText('words on disk');
});
