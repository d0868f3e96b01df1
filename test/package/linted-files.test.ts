import { join } from 'node:path';
import { expect, it } from 'vitest';
import { findOnPath } from '../../build/bootstrap/programs.cjs';
import { root, run, scratchForTest } from './installed-story.ts';

const silence = { stdout: '', stderr: '' };

it('has a workflow that actionlint accepts', async ({ skip }) => {
  skip(!findOnPath('actionlint'), 'actionlint is not on PATH');
  expect(await run('actionlint', ['.github/workflows/ci.yml'], { cwd: root })).toEqual(silence);
});

it('has a unit that systemd accepts', async ({ skip }) => {
  skip(!findOnPath('systemd-analyze'), 'systemd-analyze is not on PATH');
  const scratch = scratchForTest();
  const env = { PATH: process.env.PATH, HOME: scratch, XDG_RUNTIME_DIR: scratch };
  const unit = join(root, 'build/systemd/sconsole.service');
  // A misspelt key is only a warning, so the exit code is not enough.
  const { stderr } = await run('systemd-analyze', ['--user', 'verify', unit], { env });
  expect(stderr).not.toContain('sconsole.service');
});
