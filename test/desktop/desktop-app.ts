import { join } from 'node:path';
import { _electron, test as base, type ElectronApplication, type Page } from '@playwright/test';
import { findElectron, hasDisplay } from '../../build/bootstrap/electron-binary.cjs';
import { serveHost, type ServedHost } from '../rig/served-host.ts';
import { displayEnvironment } from './display.ts';

export const electron = findElectron();
export const appArguments = [join(import.meta.dirname, '../..'), '--disable-gpu'];

export function appEnvironment(host: ServedHost): Record<string, string> {
  return { ...host.env, ...displayEnvironment() };
}

export function launchApp(host: ServedHost): Promise<ElectronApplication> {
  // Left to find Electron itself, Playwright holds the app back until it has attached; else it can miss the window.
  return _electron.launch({ args: appArguments, env: appEnvironment(host) });
}

export function windowStates(app: ElectronApplication) {
  return app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows().map((window) => (window.isVisible() ? 'shown' : 'hidden')),
  );
}

export function closeWindow(app: ElectronApplication) {
  return app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.close());
}

/** The real app, attached to a `sconsole serve` of its own. */
export const test = base.extend<{ host: ServedHost; app: ElectronApplication; window: Page }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  host: async ({}, provide) => {
    base.skip(
      !electron,
      'There is no Electron binary: run "npx install-electron", or set ELECTRON_OVERRIDE_DIST_PATH.',
    );
    base.skip(!hasDisplay(), 'There is no display: install xvfb.');
    const host = await serveHost();
    await provide(host);
    await host.stop();
  },
  app: async ({ host }, provide) => {
    const app = await launchApp(host);
    await provide(app);
    await app.close();
  },
  window: async ({ app }, provide) => {
    const window = await app.firstWindow();
    await window.getByRole('button', { name: 'New agent' }).first().waitFor();
    await provide(window);
  },
});
