import { expect } from '@playwright/test';
import { agentRow, button, choose, screen, startPractice, test } from './console-page.ts';

test('a bad value shows the host’s refusal, a good one is kept, and the default comes back', async ({
  page,
  host,
}) => {
  await button(page, 'Settings').click();
  const rate = page.getByRole('textbox', { name: 'Sending rate' });
  await rate.fill('lots');
  await rate.press('Enter');
  await expect(page.getByRole('alert')).toContainText('limits.sendsPerMinute');

  await rate.fill('7');
  await rate.press('Enter');
  await expect.poll(async () => (await host.call('GET /api/settings', {}))['limits.sendsPerMinute']).toBe(7);
  await button(page, 'Restore the default: Sending rate').click();
  await expect(rate).toHaveValue('60');
});

test('the theme follows the system until one is chosen', async ({ page }) => {
  const root = page.locator('html');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(root).toHaveCSS('color-scheme', 'dark');
  await button(page, 'Settings').click();
  await page.getByRole('combobox', { name: 'Theme' }).selectOption('Light');
  await expect(root).toHaveCSS('color-scheme', 'light');
});

test('a change of language reaches every column at once', async ({ page, host }) => {
  await startPractice(host, 'helper');
  const words = [
    ['zh-CN', '空闲', '并排显示', '写信给 helper'],
    ['zh-TW', '閒置', '並排顯示', '寫信給 helper'],
    ['ko', '대기', '나란히 보기', 'helper에게 쓰기'],
  ] as const;
  for (const [language, idle, sideBySide, write] of words) {
    await host.call('PUT /api/settings/:key', { key: 'language', value: language });
    await expect(agentRow(page, 'helper')).toContainText(idle);
    await expect(button(page, sideBySide)).toBeVisible();
    await expect(page.getByLabel(write)).toBeVisible();
  }
});

test('a phone-width window shows one column at a time', async ({ page, host }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await startPractice(host, 'helper');
  await button(page, 'Agents').click();
  await choose(page, 'helper');
  await expect(screen(page, 'helper')).toContainText('Practice agent');
  await expect(screen(page, 'helper')).toBeInViewport({ ratio: 1 });
  await button(page, 'Inbox').click();
  await expect(button(page, 'Send')).toBeInViewport({ ratio: 1 });
});
