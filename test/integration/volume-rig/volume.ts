import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dist, type ServedHost } from '../../rig/served-host.ts';
import { scratchFolder } from '../cli-rig/run-cli.ts';

export const builtScripts = join(dist, 'skills/sconsole-intercom/scripts');

/** A scratch volume, and what containers do to it. */
export function scratchVolume(registered: number[] = [], scripts = builtScripts) {
  const folder = scratchFolder();
  const path = (relative: string) => join(folder, relative);
  let serial = 0;

  function write(relative: string, content: object | string) {
    mkdirSync(dirname(path(relative)), { recursive: true });
    const asIs = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(path(relative), asIs ? content : JSON.stringify(content));
  }

  /** The base for uploads is always loopback. */
  function run(id: number | string, [script, ...args]: string[], more: Record<string, string> = {}) {
    const env = {
      PATH: process.env.PATH,
      LANG: 'C',
      PYTHONCOERCECLOCALE: '0',
      PYTHONUTF8: '0',
      AGENT_INSTANCE_ID: String(id),
      AGENT_VOLUME_DIR: folder,
      SCONSOLE_SERVER: 'http://127.0.0.1:1',
      ...more,
    };
    return new Promise<{ code: unknown; stdout: string }>((resolve) => {
      execFile('python3', [join(scripts, script!), ...args], { env }, (error, stdout) =>
        resolve({ code: error?.code ?? 0, stdout }),
      );
    });
  }

  const register = (id: number) =>
    write(`registry/${id}.json`, { instance_id: id, model_name: `model-${id}` });
  registered.forEach(register);
  return {
    folder,
    path,
    write,
    run,
    register,
    fill: (fixture: string) =>
      cpSync(join(import.meta.dirname, '../../../fixtures/volumes', fixture), folder, { recursive: true }),
    message: async (id: number, ...args: string[]) =>
      JSON.parse((await run(id, ['message.py', ...args])).stdout),
    discover: async (id: number): Promise<any[]> => JSON.parse((await run(id, ['discover.py'])).stdout),
    /** Writes a message in place, as other people's scripts do. */
    drop(from: number, to: number, content: string, more = {}) {
      const id = `msg_1780000000_${String(++serial).padStart(6, '0')}`;
      const file = `mailbox/${to}/inbox/${id}.json`;
      write(file, { id, from, to, content, timestamp: new Date().toISOString(), reply_to: null, ...more });
      return { id, file };
    },
    inbox(id: number): any[] {
      const inbox = path(`mailbox/${id}/inbox`);
      const names = existsSync(inbox) ? readdirSync(inbox) : [];
      return names.map((name) => JSON.parse(readFileSync(join(inbox, name), 'utf8')));
    },
    bridge: (host: ServedHost) => host.call('POST /api/bridges/volume', { folder }),
  };
}

export async function bridgeOf(host: ServedHost) {
  return (await host.call('GET /api/bridges', {}))[0]!;
}

/** Returns once a whole pass has run over the folder as it is now. */
export async function afterPass(host: ServedHost, anyAgent: string) {
  const { id } = await bridgeOf(host);
  return host.call('PUT /api/bridges/:id/agents/:agent', { id, agent: anyAgent, linked: false });
}

/** What the console shows of the mail that holds some text, oldest first. */
export async function mailWith(host: ServedHost, text: string) {
  return (await host.call('GET /api/search', { text, limit: 1000 })).messages.reverse();
}

export async function statesOf(host: ServedHost) {
  const agents = await host.call('GET /api/agents', {});
  return Object.fromEntries(agents.map(({ name, state }) => [name, state]));
}
