import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { ensureCertificate } from '../../electron/storage/certificate.ts';
import { closedPort } from '../integration/cli-rig/local-servers.ts';
import { emptyPlace, folderForTest, onLoopback, openHosting } from '../rig/bare-team.ts';
import { query } from '../rig/postgres.ts';
import { suiteCluster } from '../rig/team-database.ts';

const tablesOf = (env: { SCONSOLE_DATABASE_URL: string }) =>
  query(env.SCONSOLE_DATABASE_URL, 'select tablename from pg_tables where schemaname = current_schema()');

describe.skipIf(!suiteCluster)('opening a team on PostgreSQL', () => {
  test('names what is wrong with a URL, and never its password', async () => {
    const { host, password } = new URL(suiteCluster!);
    const dead = new URL(await closedPort()).host;
    const causes = {
      [`mysql://sconsole:hunter2@${host}/postgres`]: 'is not a PostgreSQL URL',
      [`postgres://sconsole:1/hunter2@${host}/postgres`]: 'percent-encode',
      [`postgres://sconsole:x#hunter2@${host}/postgres`]: 'percent-encode',
      ['postgres://sconsole:hunter2@127.0.0.1:port/postgres']: 'is not a PostgreSQL URL',
      [`postgres://sconsole:hunter2@${host}/postgres`]: 'password authentication failed',
      [`postgres://sconsole:hunter2@${dead}/postgres`]: `ECONNREFUSED ${dead}`,
      [`postgres://sconsole:${password}@${host}/absent`]: 'database "absent" does not exist',
      [`${suiteCluster}?sslrootcert=/absent.pem`]: '/absent.pem, which cannot be read',
      [`${suiteCluster}?options=-csearch_path%3Dabsent`]: 'has no schema',
    };
    for (const [url, cause] of Object.entries(causes)) {
      const error = await openHosting({ SCONSOLE_DATABASE_URL: url }).catch((refused) => refused);
      expect(error.message).toContain(cause);
      expect(inspect(error, { depth: 9, showHidden: true })).not.toMatch(new RegExp(`hunter2|${password}`));
    }
  });

  test('takes a URL as an environment file may leave it, in quotes and with a line end', async () => {
    const env = await emptyPlace();
    await openHosting({ ...env, SCONSOLE_DATABASE_URL: `"${env.SCONSOLE_DATABASE_URL}"\r\n` });
    expect(await tablesOf(env)).toContainEqual({ tablename: 'parcels' });
  });

  test('refuses a newer database, and leaves it as it is', async () => {
    const env = await emptyPlace();
    await query(env.SCONSOLE_DATABASE_URL, 'create table sconsole_format as select 99 as format');
    await expect(openHosting(env)).rejects.toThrow('written by a newer Sconsole');
    expect(await tablesOf(env)).toHaveLength(1);
    expect(await query(env.SCONSOLE_DATABASE_URL, 'table sconsole_format')).toEqual([{ format: 99 }]);
    expect(readdirSync(env.SCONSOLE_TEAM_FILES)).toEqual([]);
  });

  test('refuses another program’s database', async () => {
    const env = await emptyPlace();
    await query(env.SCONSOLE_DATABASE_URL, 'create table invoices ()');
    await expect(openHosting(env)).rejects.toThrow('not Sconsole’s, such as invoices');
    expect(await tablesOf(env)).toHaveLength(1);
  });

  test('never starts an empty team in place of the one that a host has', async () => {
    const [env, empty, other] = [await emptyPlace(), await emptyPlace(), await emptyPlace()];
    const { hosting, folder } = await openHosting(env);
    await hosting.close();
    await openHosting(other);
    await expect(openHosting({}, folder)).rejects.toThrow('team is in PostgreSQL');
    await expect(openHosting(empty, folder)).rejects.toThrow('holds no team');
    await expect(openHosting(other, folder)).rejects.toThrow('holds another team');
    expect(existsSync(join(folder, 'team.db'))).toBe(false);

    const onSqlite = await openHosting({});
    await onSqlite.hosting.close();
    await expect(openHosting(empty, onSqlite.folder)).rejects.toThrow('sconsole team migrate');
    expect(await tablesOf(empty)).toEqual([]);
  });

  test('refuses a folder for files that is another team’s, or no folder', async () => {
    const [env, empty] = [await emptyPlace(), await emptyPlace()];
    await openHosting(env);
    const withFiles = (folder: string) => openHosting({ ...empty, SCONSOLE_TEAM_FILES: folder });
    await expect(withFiles(env.SCONSOLE_TEAM_FILES)).rejects.toThrow('a team that is not in this database');
    const file = join(empty.SCONSOLE_TEAM_FILES, 'file');
    writeFileSync(file, '');
    await expect(withFiles(file)).rejects.toThrow('cannot hold the team’s files');
    expect(await tablesOf(empty)).toEqual([]);
  });

  test('replaces the certificate only while no other process presents the old one', async () => {
    const [env, own] = [await emptyPlace(), folderForTest()];
    const [one, two] = [await openHosting(env), await openHosting(env)];
    const { fingerprint } = await ensureCertificate(own);
    const renewed = { ...onLoopback, cert: join(own, 'cert.pem'), key: join(own, 'key.pem') };
    await expect(one.open(renewed)).rejects.toThrow('stop the others first');
    await two.hosting.close();
    await expect(one.open({ ...renewed, port: Number(new URL(suiteCluster!).port) })).rejects.toThrow(
      'in use',
    );
    expect((await one.open({})).target.fingerprint).toBe(one.target.fingerprint);
    expect((await one.open(renewed)).target.fingerprint).toBe(fingerprint);
    expect((await two.open({})).target.fingerprint).toBe(fingerprint);
  });
});
