import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { root } from './bootstrap/layout.cjs';
import { findOnPath, isProgram, reasonOf, runStep, say } from './bootstrap/programs.cjs';

/** The Chromium that the tests drive: the one named, else PATH's, else Playwright's, else Debian's. */
export async function getChromium(): Promise<string> {
  const named = process.env.SCONSOLE_CHROMIUM;
  if (named && !isProgram(named))
    throw new Error(`SCONSOLE_CHROMIUM names ${named}, which is not a program.`);
  const found = named || chromiumOnPath() || (await fromPlaywright()) || (await fromDebian());
  if (found) return found;
  throw new Error('The tests need Chromium. Install it, or name it in SCONSOLE_CHROMIUM.');
}

/** The headless shell is first, since it opens a page at a fifth of the cost. */
export function chromiumOnPath(): string | undefined {
  return ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']
    .map(findOnPath)
    .find(Boolean);
}

async function fromPlaywright(): Promise<string | undefined> {
  const program = chromium.executablePath();
  if (isProgram(program)) return program;
  say('Downloading Playwright’s Chromium.');
  const playwright = join(root, 'node_modules', '@playwright', 'test', 'cli.js');
  try {
    await runStep('The download', [process.execPath, playwright, 'install', '--no-shell', 'chromium']);
    return program;
  } catch (error) {
    say(reasonOf(error));
    return undefined;
  }
}

async function fromDebian(): Promise<string | undefined> {
  if (process.getuid?.() !== 0 || !findOnPath('apt-get')) return undefined;
  say('Installing Debian’s Chromium.');
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const install = ['install', '-qq', '--yes', '--no-install-recommends', 'chromium', 'fonts-noto-cjk'];
  await runStep('apt-get update', ['apt-get', 'update', '-qq'], { env });
  await runStep('apt-get install', ['apt-get', ...install], { env });
  return chromiumOnPath();
}
