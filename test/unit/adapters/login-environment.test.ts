import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loginEnvironment } from '../../../electron/station/launch/login-environment.ts';
import { folderForTest } from '../../rig/bare-team.ts';

test('terminals and git get no way into the team’s database, from the host or from an rc file', async () => {
  const HOME = folderForTest();
  writeFileSync(join(HOME, '.profile'), 'export SCONSOLE_DATABASE_URL=from-rc FROM_RC=yes');
  const own = { HOME, SHELL: '/bin/sh', PATH: process.env.PATH, PGPASSWORD: 'hunter2' };

  const onHub = await loginEnvironment({ ...own, SCONSOLE_DATABASE_URL: 'from-host' });
  expect(onHub.env.FROM_RC).toBe('yes');
  expect(Object.values(onHub.env).join()).not.toMatch(/hunter2|from-host|from-rc/);

  const elsewhere = await loginEnvironment(own);
  expect(elsewhere.env.PGPASSWORD).toBe('hunter2');
  expect(elsewhere.env.SCONSOLE_DATABASE_URL).toBeUndefined();
});
