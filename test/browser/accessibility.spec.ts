import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';
import { serveHost } from '../rig/served-host.ts';
import { joinTeam, openTeam } from '../rig/team.ts';
import { fillConsole } from './busy-console.ts';
import { button, test } from './console-page.ts';
import { tour } from './tour.ts';

async function audit(name: string, page: Page) {
  for (const colorScheme of ['dark', 'light'] as const) {
    // Half way through a fade, any text lacks contrast.
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    // The console has no frames, and so no need of the blank page in which axe would merge their results.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
    const findings = (await axe.analyze()).violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
    expect.soft(findings, `${name}, ${colorScheme}`).toEqual([]);
  }
}

test('no view, panel or dialog has a serious axe finding, in dark or light', async ({ page, host }) => {
  test.slow();
  const peer = await serveHost({ owner: 'bob' });
  try {
    await button(page, 'Try two practice agents').waitFor();
    await audit('welcome', page);
    await openTeam(host);
    await joinTeam(host, peer, 'bob');
    await fillConsole(host, peer);
    await tour(page, audit);
  } finally {
    await peer.stop();
  }
});
