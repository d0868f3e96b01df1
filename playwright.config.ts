import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { defineConfig } from '@playwright/test';

/** Undefined leaves the choice to Playwright's own download. */
function findChromium(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const onPath = ['chromium', 'chromium-browser'].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  return process.env.SCONSOLE_CHROMIUM || onPath.find((file) => existsSync(file));
}

// Time-outs only catch hangs. They are generous because tests share two cores with real terminals.
export default defineConfig({
  timeout: 120_000,
  expect: { timeout: 30_000 },
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  projects: [
    {
      name: 'browser',
      testDir: 'test/browser',
      use: {
        viewport: { width: 1440, height: 860 },
        locale: 'en-GB',
        actionTimeout: 30_000,
        screenshot: 'only-on-failure',
        launchOptions: {
          executablePath: findChromium(),
          args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'],
        },
      },
    },
    { name: 'desktop', testDir: 'test/desktop' },
  ],
});
