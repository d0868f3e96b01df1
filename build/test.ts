/** `npm test [-- STEP…]`: every check in turn. A failed step does not hide the results of later ones. */
import { getElectron, hasDisplay } from './bootstrap/electron-binary.cjs';
import { exitLike, fail, findOnPath, runAttached, say } from './bootstrap/programs.cjs';
import { getChromium } from './test-browser.ts';

const node = process.execPath;
const tsc = [node, 'node_modules/typescript/bin/tsc', '-p'];
const playwright = [node, 'node_modules/@playwright/test/cli.js', 'test'];
const vitest = [node, 'node_modules/vitest/vitest.mjs', 'run'];
const display =
  !hasDisplay() && findOnPath('xvfb-run') ? ['xvfb-run', '-a', '-s', '-screen 0 1600x1000x24'] : [];

const steps: Record<string, string[][]> = {
  format: [[node, 'node_modules/prettier/bin/prettier.cjs', '--check', '--log-level', 'warn', '.']],
  lint: [[node, 'node_modules/oxlint/bin/oxlint', '--type-aware', '--deny-warnings']],
  types: ['shared', 'electron', 'renderer', 'build'].map((project) => [...tsc, project]),
  knip: [[node, 'node_modules/knip/bin/knip.js', '--no-progress']],
  vitest: [vitest],
  playwright: [[...display, ...playwright]],
  package: [[...display, ...vitest, '--config', 'test/package/vitest.config.ts']],
  live: [[node, 'test/live/run.ts']],
};

async function passes(commands: string[][]): Promise<boolean> {
  let passed = true;
  for (const [program = '', ...args] of commands) {
    const ending = await runAttached(program, args);
    if (ending.signal || ending.code === 130) exitLike(ending);
    passed &&= ending.code === 0;
  }
  return passed;
}

async function runSteps(chosen: string[]): Promise<void> {
  const unknown = chosen.find((name) => !Object.hasOwn(steps, name));
  if (unknown) throw new Error(`There is no step "${unknown}". The steps: ${Object.keys(steps).join(', ')}.`);
  const plan = Object.entries(steps).filter(([name]) => chosen.length === 0 || chosen.includes(name));
  if (plan.some(([name]) => name === 'playwright')) {
    process.env.SCONSOLE_CHROMIUM = await getChromium();
    if (!getElectron(node)) say('There is no Electron binary, so the desktop tests will be skipped.');
    else if (!hasDisplay() && display.length === 0)
      say('There is no display and no xvfb-run, so the desktop tests will be skipped.');
  }
  const summary: string[] = [];
  for (const [name, commands] of plan) {
    console.log(`\n── ${name}`);
    const began = performance.now();
    const passed = await passes(commands);
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    summary.push(`${passed ? 'ok    ' : 'FAILED'} ${name.padEnd(10)} ${seconds.padStart(6)} s`);
    if (!passed) process.exitCode = 1;
  }
  console.log(`\n${summary.join('\n')}`);
}

await runSteps(process.argv.slice(2)).catch(fail);
