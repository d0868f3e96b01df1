import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { serveHost, type ServedHost } from '../rig/served-host.ts';

/** Each test gets its own built host and a signed-in page, and fails on any uncaught error or CSP refusal. */
export const test = base.extend<{ host: ServedHost; tap: boolean }>({
  tap: [false, { option: true }],
  host: async ({ tap }, provide) => {
    const host = await serveHost({ tap });
    await provide(host);
    await host.stop();
  },
  page: async ({ page, host }, provide) => {
    const faults = watchFaults(page);
    await page.goto(host.consoleUrl);
    await expect(button(page, 'New agent')).toBeVisible();
    await provide(page);
    expect(faults).toEqual([]);
  },
});

export function watchFaults(page: Page) {
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  return faults;
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const pane = (page: Page, name: string) => page.getByRole('region', { name: `Terminal of ${name}` });
export const screen = (page: Page, name: string) => pane(page, name).locator('.xterm-rows');
export const agentRow = (page: Page, name: string) => page.getByRole('listitem', { name, exact: true });
export const details = (page: Page) => page.getByRole('complementary', { name: 'Chosen agent' });
export const threads = (page: Page) => page.getByRole('list', { name: 'Threads' }).getByRole('button');
export const choose = (page: Page, name: string) => agentRow(page, name).getByRole('button').first().click();

export const prompts = (page: Page) => page.getByRole('article', { name: /^(Mail|Question) from/ });

export async function openSettings(page: Page, tab: string) {
  await button(page, 'Settings').click();
  await page.getByRole('tab', { name: tab }).click();
}

export async function confirm(within: Locator, action: string) {
  await within.getByRole('button', { name: `${action}…` }).click();
  await button(within.page(), action).click();
  await expect(within.page().getByRole('dialog')).toBeHidden();
}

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
