import type { Page } from '@playwright/test';
import { pane } from './console-page.ts';

export async function chooseFromScreen(page: Page, name: string, item: string) {
  await pane(page, name).locator('.xterm-screen').click({ button: 'right' });
  await page.getByRole('menuitem', { name: item }).click();
  await page.getByRole('menu').waitFor({ state: 'detached' });
}
