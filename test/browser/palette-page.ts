import { expect, type Page } from '@playwright/test';

/** Runs the palette's first match for these words. */
export async function command(page: Page, words: string, chord = 'Control+Shift') {
  await page.keyboard.press(`${chord}+P`);
  await page.keyboard.type(words);
  await expect(page.getByRole('dialog').getByRole('option', { selected: true })).toBeVisible();
  await page.keyboard.press('Enter');
}
