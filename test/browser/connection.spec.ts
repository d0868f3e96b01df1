import { expect } from '@playwright/test';
import { serveHost } from '../rig/served-host.ts';
import { agentRow, button, test } from './console-page.ts';

test('a link works once, leaves the address bar, and does no harm to a session', async ({
  page,
  host,
  browser,
}) => {
  expect(page.url()).toBe(`${host.url}/`);
  await page.goto('about:blank');
  await page.goto(host.consoleUrl);
  await expect(button(page, 'Try two practice agents')).toBeVisible();

  const stranger = await browser.newPage();
  await stranger.goto(host.consoleUrl);
  await expect(stranger.getByText('This link is used or expired')).toBeVisible();
  await expect(stranger.getByText('sconsole open')).toBeVisible();
  await stranger.goto((await host.call('POST /api/links', {})).console_url);
  await expect(button(stranger, 'Try two practice agents')).toBeVisible();
  await stranger.close();
});

test('a session that the host does not know leads to the sign-in page', async ({ page }) => {
  await page.evaluate(() => localStorage.setItem('sconsole.session', 'ended'));
  await page.reload();
  await expect(page.getByText('Sign in with a link')).toBeVisible();
});

test('the console waits for a host that went away, then catches up', async ({ page, host }) => {
  await host.call('POST /api/agents', { name: 'before' });
  await expect(agentRow(page, 'before')).toBeVisible();
  await host.kill();
  await expect(page.getByText('Reconnecting to the host…')).toBeVisible();
  await expect(agentRow(page, 'before')).toBeVisible();

  const again = await serveHost({ scratch: host.scratch, port: Number(new URL(host.url).port) });
  try {
    await again.call('POST /api/agents', { name: 'after' });
    await expect(agentRow(page, 'after')).toBeVisible();
    await expect(page.getByText('Reconnecting to the host…')).toBeHidden();
  } finally {
    await again.kill();
  }
});
