import { existsSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { refusal } from '../rig/observe.ts';
import { serveHost } from '../rig/served-host.ts';
import { backUp, complaintOf, damageTable, restore, withDatabase } from './backup-rig/backups.ts';
import { runCli } from './cli-rig/run-cli.ts';
import { sha256 } from './files-rig.ts';
import { agent, host } from './team-rig/hosts.ts';

const digest = (path: string) => sha256(readFileSync(path));

test('damage deep in a database is reported at the start, by doctor and by backup, and a restore mends it', async () => {
  const ada = await host({});
  const api = await agent(ada, 'api');
  await api.send('api', 'kept');
  await ada.kill();
  const backup = await backUp(ada);
  const path = join(ada.home, 'hub.db');
  damageTable(path, 'messages');
  const before = digest(path);

  await expect(serveHost({ scratch: ada.scratch })).rejects.toThrow(/hub\.db is damaged.*sconsole restore/);
  const doctor = await runCli(['doctor', '--json'], { env: ada.env });
  expect(doctor.code).toBe(1);
  expect(JSON.parse(doctor.stdout).findings.filter(({ check }: any) => check.endsWith('.db'))).toMatchObject([
    { check: 'station.db', status: 'ok' },
    { check: 'hub.db', status: 'fault', fix: expect.stringContaining('sconsole restore') },
  ]);
  expect(await complaintOf(ada, 'backup', join(ada.scratch, 'second'))).toContain('hub.db is damaged');

  const { set_aside } = await restore(ada, backup);
  expect(digest(join(set_aside, 'hub.db'))).toBe(before);
  const again = await host({ scratch: ada.scratch });
  expect(await api.on(again).inbox()).toEqual(['kept']);

  await again.kill();
  truncateSync(path);
  await expect(serveHost({ scratch: ada.scratch })).rejects.toThrow('hub.db is damaged (it is empty)');
  expect(statSync(path).size).toBe(0);
});

test('a host that meets damage writes no more to that file, says why, and can still be restored', async () => {
  const first = await host({});
  const api = await agent(first, 'api');
  await api.send('api', 'kept');
  const backup = await backUp(first);
  await first.kill();
  const ada = await host({ scratch: first.scratch });
  const { call, send, inbox } = api.on(ada);
  await send('api', 'still in the log');
  const path = join(ada.home, 'hub.db');
  damageTable(path, 'sqlite_autoindex_rooms_1');
  const before = digest(path);

  const damaged = {
    status: 503,
    code: 'database_damaged',
    message: expect.stringContaining('sconsole restore'),
  };
  expect(await refusal(call('GET /api/rooms', {}))).toMatchObject(damaged);
  expect(await refusal(send('api', 'refused'))).toMatchObject(damaged);
  expect(existsSync(`${path}.suspect`)).toBe(true);

  const { set_aside } = await restore(ada, backup);
  expect(digest(join(set_aside, 'hub.db'))).toBe(before);
  expect(
    withDatabase(join(set_aside, 'hub.db'), (db) => db.prepare('select content from messages').pluck().all()),
  ).toEqual(['kept', 'still in the log']);
  await send('api', 'restored');
  expect(await inbox()).toEqual(['kept', 'restored']);
});
