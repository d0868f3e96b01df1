import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

const debian = '/usr/lib/postgresql';
/** PostgreSQL will not run as root. */
const nobody = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

function findPrograms() {
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [
    ...versions.map((version) => join(debian, version, 'bin')),
    ...(process.env.PATH?.split(delimiter) ?? []),
  ];
  return folders.find((folder) => ['initdb', 'postgres'].every((name) => existsSync(join(folder, name))));
}

const programs = findPrograms();
export const whyNoPostgres = programs ? undefined : 'PostgreSQL is not installed (no `initdb` was found)';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Runs statements on a connection of their own, and gives the rows of the last. */
export async function query(url: string, text: string): Promise<any[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return [await client.query(text)].flat().at(-1)!.rows;
  } finally {
    await client.end();
  }
}

/** The URL of an empty schema in the same database, which is all that a team needs and is quick to make. */
export async function freshSchema(url: string) {
  const name = `team_${randomBytes(6).toString('hex')}`;
  await query(url, `create schema ${name}`);
  return `${url}?options=${encodeURIComponent(`-c search_path=${name}`)}`;
}

/** A cluster of its own on loopback, in a scratch folder. Only a `durable` one waits for the disk. */
export async function startPostgres({ durable = false } = {}) {
  if (!programs) throw new Error(`${whyNoPostgres}.`);
  const folder = mkdtempSync(join(tmpdir(), 'sconsole-postgres-'));
  const [data, passwordFile] = [join(folder, 'data'), join(folder, 'password')];
  const [password, port] = [randomBytes(12).toString('hex'), await freePort()];
  writeFileSync(passwordFile, password);
  if (nobody) for (const path of [folder, passwordFile]) chownSync(path, nobody.uid, nobody.gid);
  const options = { ...nobody, cwd: folder, env: { LC_ALL: 'C' } };
  const init = ['-D', data, '-U', 'sconsole', '--pwfile', passwordFile, '-A', 'password', '-E', 'UTF8', '-N'];
  await promisify(execFile)(join(programs, 'initdb'), init, options);

  const settings = {
    listen_addresses: '127.0.0.1',
    port,
    unix_socket_directories: '',
    max_connections: 200,
    fsync: durable,
  };
  const args = [
    '-D',
    data,
    ...Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
  ];
  let halt = async () => {};
  async function resume() {
    const server = spawn(join(programs!, 'postgres'), args, {
      ...options,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const exited = once(server, 'exit');
    const crash = () => void server.kill('SIGQUIT');
    process.once('exit', crash);
    halt = async () => {
      process.off('exit', crash);
      crash();
      await exited;
    };
    let log = '';
    await new Promise<void>((resolve, reject) => {
      const watch = (chunk: Buffer) => {
        if (!(log += chunk.toString()).includes('ready to accept connections')) return;
        server.stderr.off('data', watch).resume();
        resolve();
      };
      server.stderr.on('data', watch);
      exited.then(() => reject(new Error(`PostgreSQL did not start: ${log}`)), reject);
    });
  }
  await resume();
  return {
    url: `postgres://sconsole:${password}@127.0.0.1:${port}/postgres`,
    password,
    /** Ends the server as a crash would, and keeps its data for `resume`. */
    halt: () => halt(),
    resume,
    async stop() {
      await halt();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
