import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { httpSender, sendBody, socketSender, type Sender } from './send-load.ts';

export interface Baseline {
  senders: Sender[];
  stop(): Promise<void>;
}

type Server = ChildProcessByStdio<null, Readable, Readable>;

export async function startBareServer(folder: string, clients: number): Promise<Baseline> {
  const server = start(process.execPath, [
    join(import.meta.dirname, 'bare-server.ts'),
    join(folder, 'bare.db'),
  ]);
  const url = await announced(server, server.stdout, /^(http:\S+)/);
  return baseline(server, clients, () => httpSender(url, 'none', 'anyone'));
}

/** JetStream with a file store, as it comes: it answers before the disk has the message. */
export async function startNats(program: string, folder: string, clients: number): Promise<Baseline> {
  const server = start(program, [
    '--jetstream',
    '--store_dir',
    folder,
    '--addr',
    '127.0.0.1',
    '--port',
    '-1',
  ]);
  const port = Number(await announced(server, server.stderr, /client connections on [\d.]+:(\d+)/));
  const stream = JSON.stringify({ name: 'mail', subjects: ['mail'], storage: 'file' });
  const setUp = await natsRequester(port, 'set-up', '$JS.API.STREAM.CREATE.mail', () => stream);
  await setUp.send();
  setUp.close();
  return baseline(server, clients, (index) =>
    natsRequester(port, `r${index}`, 'mail', () => sendBody('anyone')),
  );
}

/** Publishes, and waits for JetStream's answer on a subject of its own. */
function natsRequester(port: number, inbox: string, subject: string, body: () => string): Promise<Sender> {
  let greeting = `CONNECT {"verbose":false}\r\nSUB ${inbox} 1\r\n`;
  const request = (): string => {
    const payload = body();
    // The server drops a client that lets its pings go unanswered, and takes a pong at any time.
    const text = `${greeting}PONG\r\nPUB ${subject} ${inbox} ${Buffer.byteLength(payload)}\r\n${payload}\r\n`;
    greeting = '';
    return text;
  };
  return socketSender(port, request, (answer) => {
    if (/-ERR|"error"/.test(answer)) throw new Error(`NATS refused: ${answer}`);
    return /MSG .*\r\n.*\r\n/.test(answer);
  });
}

function start(program: string, args: string[]): Server {
  return spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'] });
}

async function announced(server: Server, output: Readable, pattern: RegExp): Promise<string> {
  for await (const line of createInterface(output)) {
    const found = pattern.exec(line)?.[1];
    if (found) return found;
  }
  throw new Error(`${server.spawnargs.join(' ')} ended without listening.`);
}

async function baseline(
  server: Server,
  clients: number,
  open: (index: number) => Promise<Sender>,
): Promise<Baseline> {
  const closed = once(server, 'exit');
  const senders = await Promise.all(Array.from({ length: clients }, (_, index) => open(index)));
  return {
    senders,
    async stop() {
      for (const sender of senders) sender.close();
      server.kill();
      await closed;
    },
  };
}
