import { test as base, expect, type Page } from '@playwright/test';
import { serveHost, type ServedHost } from '../rig/served-host.ts';

/** Each test gets its own built host and a signed-in page, and fails on any uncaught error or CSP refusal. */
export const test = base.extend<{ host: ServedHost }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  host: async ({}, provide) => {
    const host = await serveHost();
    await provide(host);
    await host.stop();
  },
  page: async ({ page, host }, provide) => {
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
    await page.goto(host.consoleUrl);
    await expect(button(page, 'New agent')).toBeVisible();
    await provide(page);
    expect(faults).toEqual([]);
  },
});

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const pane = (page: Page, name: string) => page.getByRole('region', { name: `Terminal of ${name}` });
export const screen = (page: Page, name: string) => pane(page, name).locator('.xterm-rows');
export const agentRow = (page: Page, name: string) => page.getByRole('listitem', { name, exact: true });
export const details = (page: Page) => page.getByRole('complementary', { name: 'Chosen agent' });
export const threads = (page: Page) => page.getByRole('list', { name: 'Threads' }).getByRole('button');
export const choose = (page: Page, name: string) => agentRow(page, name).getByRole('button').first().click();

export async function chooseFromMenu(page: Page, name: string, item: string) {
  await agentRow(page, name)
    .getByRole('button', { name: `Actions for ${name}` })
    .click();
  await page.getByRole('menuitem', { name: item }).click();
}

export async function startPractice(host: ServedHost, name: string) {
  await host.call('POST /api/terminals', { name, profile: 'practice' });
  await expect.poll(async () => (await hostScreen(host, name)).state).toBe('idle');
}

export const hostScreen = (host: ServedHost, agent: string) =>
  host.call('GET /api/terminals/:agent/screen', { agent });

export const startScript = (host: ServedHost, name: string, script: string) =>
  host.call('POST /api/terminals', { name, profile: 'shell', command: ['/bin/sh', '-c', script] });

export async function focusTerminal(page: Page, name: string) {
  await choose(page, name);
  await expect(pane(page, name).getByRole('textbox')).toBeFocused();
}

export async function enter(page: Page, name: string, line: string) {
  await focusTerminal(page, name);
  await page.keyboard.type(`${line}\n`);
}
