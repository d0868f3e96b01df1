import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import { serveHost, type ServedHost } from '../rig/served-host.ts';
import { button, choose, chooseFromMenu, pane, screen, startScript, test } from './console-page.ts';

const tabs = (page: Page) => page.getByRole('tablist', { name: 'Open terminals' }).getByRole('tab');
const tab = (page: Page, name: string) => tabs(page).filter({ hasText: name });

async function startAll(page: Page, host: ServedHost, names: string[]) {
  for (const name of names) await startScript(host, name, `echo "this is ${name}"; exec cat`);
  await expect(tabs(page)).toHaveText(names);
  await choose(page, names[0]!);
}

/** Each pane's left, top, width and height, in tenths of the room that they share. */
const places = (page: Page) =>
  page.locator('.panes').evaluate((all) => {
    const room = all.getBoundingClientRect();
    const entries = [...all.querySelectorAll('.pane')].map((each) => {
      const { x, y, width, height } = each.getBoundingClientRect();
      const parts = [
        (x - room.x) / room.width,
        (y - room.y) / room.height,
        width / room.width,
        height / room.height,
      ];
      return [each.querySelector('h2')?.textContent, parts.map((part) => Math.round(part * 10)).join(' ')];
    });
    return Object.fromEntries(entries);
  });

const expectPlaces = (page: Page, expected: Record<string, string>) =>
  expect.poll(() => places(page)).toEqual(expected);

async function dragDividerTo(page: Page, part: number) {
  const room = (await page.locator('.panes').boundingBox())!;
  const divider = (await page.getByRole('separator', { name: 'Resize the panes' }).first().boundingBox())!;
  await page.mouse.move(divider.x, room.y + 100);
  await page.mouse.down();
  await page.mouse.move(room.x + room.width * part, room.y + 100, { steps: 3 });
  await page.mouse.up();
}

test('splits nest, outlast a visit to another tab, and close without stopping anyone', async ({
  page,
  host,
}) => {
  await startAll(page, host, ['a', 'b', 'c', 'd']);
  await button(page, 'Split right').click();
  await button(page, 'Split down').click();
  const nested = { a: '0 0 5 10', b: '5 0 5 5', c: '5 5 5 5' };
  await expectPlaces(page, nested);
  await expect(pane(page, 'c').getByRole('textbox')).toBeFocused();

  await tab(page, 'd').click();
  await expectPlaces(page, { d: '0 0 10 10' });
  await tab(page, 'b').click();
  await expectPlaces(page, nested);

  await pane(page, 'b').getByRole('button', { name: 'Move out of the split' }).click();
  await expectPlaces(page, { a: '0 0 5 10', c: '5 0 5 10' });
  await tab(page, 'b').click();
  await expect(screen(page, 'b')).toContainText('this is b');
  await expect(pane(page, 'b')).toContainText('Running');
});

test('a split with no tab left to bring in starts a new agent there', async ({ page, host }) => {
  await startAll(page, host, ['a']);
  await button(page, 'Split down').click();
  await page.getByRole('radio', { name: /^Shell/ }).check();
  await button(page, 'Start').click();
  await expectPlaces(page, { a: '0 0 10 5', shell: '0 5 10 5' });
  await expect(pane(page, 'shell').getByRole('textbox')).toBeFocused();

  await chooseFromMenu(page, 'shell', 'Remove…');
  await button(page, 'Remove').click();
  await expectPlaces(page, { a: '0 0 10 10' });
});

test('a tab dragged to a pane’s edge splits it there', async ({ page, host }) => {
  await startAll(page, host, ['a', 'b', 'c']);
  await tab(page, 'c').dragTo(pane(page, 'a'), { targetPosition: { x: 20, y: 400 } });
  await expectPlaces(page, { c: '0 0 5 10', a: '5 0 5 10' });
  await tab(page, 'b').dragTo(pane(page, 'a'), { targetPosition: { x: 200, y: 50 } });
  await expectPlaces(page, { c: '0 0 5 10', b: '5 0 5 5', a: '5 5 5 5' });
  await expect(tabs(page)).toHaveText(['c', 'b', 'a']);
});

test('side by side tiles the tabs, and a narrow window shows one of them', async ({ page, host }) => {
  await startAll(page, host, ['a', 'b', 'c']);
  await button(page, 'Side by side').click();
  const grid = { a: '0 0 5 5', b: '5 0 5 5', c: '0 5 10 5' };
  await expectPlaces(page, grid);
  await page.setViewportSize({ width: 400, height: 800 });
  await expectPlaces(page, { a: '0 0 10 10' });
  await page.setViewportSize({ width: 1440, height: 860 });
  await expectPlaces(page, grid);
  await button(page, 'Side by side').click();
  await expectPlaces(page, { a: '0 0 10 10' });
});

test('tabs are reordered by dragging and by keyboard', async ({ page, host }) => {
  await startAll(page, host, ['a', 'b', 'c']);
  await tab(page, 'c').dragTo(tab(page, 'a'), { targetPosition: { x: 4, y: 10 } });
  await expect(tabs(page)).toHaveText(['c', 'a', 'b']);
  await tab(page, 'c').focus();
  for (const key of ['Shift+ArrowRight', 'Shift+ArrowRight']) await page.keyboard.press(key);
  await expect(tabs(page)).toHaveText(['a', 'b', 'c']);
  await page.keyboard.press('Shift+ArrowLeft');
  await expect(tabs(page)).toHaveText(['a', 'c', 'b']);
});

test('the layout comes back on another port, as its agents do', async ({ page, host }) => {
  await host.call('PUT /api/settings/:key', { key: 'agents.restore', value: false });
  await startAll(page, host, ['a', 'b', 'c', 'd']);
  await button(page, 'Split right').click();
  await button(page, 'Split down').click();
  await dragDividerTo(page, 0.3);
  await tab(page, 'd').press('Shift+ArrowLeft');
  await tab(page, 'd').press('Shift+ArrowLeft');
  const chosen = (await host.call('GET /api/agents', {})).find(({ name }) => name === 'b')!.instance_id;
  const saved = page.waitForResponse((response) => response.request().postDataJSON()?.watched === chosen);
  await tab(page, 'b').click();
  await saved;
  await host.kill();

  const again = await serveHost({ scratch: host.scratch });
  try {
    const restart = (agent: string) => again.call('POST /api/terminals/:agent/restart', { agent });
    for (const name of ['a', 'b', 'd']) await restart(name);
    await page.goto(again.consoleUrl);
    await expectPlaces(page, { a: '0 0 3 10', b: '3 0 7 10' });
    await expect(tab(page, 'b')).toHaveAttribute('aria-selected', 'true');
    await dragDividerTo(page, 0.6);
    await restart('c');
    await expectPlaces(page, { a: '0 0 6 10', b: '6 0 4 5', c: '6 5 4 5' });
    await expect(tabs(page)).toHaveText(['a', 'd', 'b', 'c']);
  } finally {
    await again.kill();
  }
});

test('a damaged layout file keeps nobody from their terminals', async ({ page, host }) => {
  await startScript(host, 'a', 'echo here; cat');
  writeFileSync(join(host.home, 'layout.json'), '{"splits": [{"first"');
  await page.reload();
  await expect(screen(page, 'a')).toContainText('here');
});
