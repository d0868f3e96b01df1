import { expect } from '@playwright/test';
import { mockTeamHub } from '../rig/mock-team-hub.ts';
import { button, choose, details, openSettings, prompts, test, threads } from './console-page.ts';

test('whatever a team hub sends, the console runs no script', async ({ page, host }) => {
  const hub = await mockTeamHub();
  const script = '<script>window.hostile=1</script>';
  const expectInert = async () => {
    await expect(page.locator('img[onerror], body script, a[href^=javascript]')).toHaveCount(0);
    await expect(page.getByText('This could not be shown')).toHaveCount(0);
    expect(await page.evaluate('window.hostile')).toBeUndefined();
  };
  try {
    await host.call('POST /api/agents', { name: 'ann' });
    await host.call('POST /api/team/join', { invite: hub.invite });
    await choose(page, 'mallet');
    await expect(page.getByRole('main')).toContainText(script);
    await expectInert();

    const ann = (await host.call('GET /api/agents', {})).find(({ local }) => local)!;
    hub.answers.push(hub.hostileNews(ann.instance_id));
    await expect(prompts(page)).toContainText('‹U+001B›[201~‹U+000D U+001B›');
    await button(page, 'Approvals').click();
    await expect(prompts(page).first()).toContainText(script);
    await expectInert();

    await choose(page, 'ann');
    await threads(page).filter({ hasText: 'twin' }).click();
    await expect(details(page).getByRole('article')).toContainText(script);
    await expectInert();

    await openSettings(page, 'Team');
    await expect(page.getByRole('region', { name: 'Machines' })).toContainText('eve · far');
    await expectInert();
  } finally {
    hub.close();
  }
});
