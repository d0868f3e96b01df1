import { expect } from '@playwright/test';
import { sentences } from '#shared/sentences.ts';
import { button, choose, details, pane, screen, test, threads } from './console-page.ts';

test('one click on the empty console has two agents ring each other', async ({ page }) => {
  await button(page, 'Try two practice agents').click();

  await expect(screen(page, 'pong')).toContainText('Is the build green?');
  await expect(screen(page, 'ping')).toContainText('Answer from pong@ada');
  for (const name of ['ping', 'pong']) {
    await expect(screen(page, name)).toContainText(sentences.en.mail);
    await expect(
      pane(page, name).getByRole('button', { name: /Rang.*Mail is waiting and the agent is idle/ }),
    ).toBeVisible();

    await choose(page, name);
    await threads(page).click();
    await expect(details(page).getByRole('article')).toHaveText([
      /^pingpong.*build green.*Handled$/,
      /^pongping.*Handled$/,
    ]);
  }
});
