import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { draftTo, socketSender, type Sender } from './send-load.ts';

export interface Baseline {
  port: number;
  stop(): Promise<void>;
}

export function startBareServer(folder: string): Promise<Baseline> {
  const args = [join(import.meta.dirname, 'bare-server.ts'), join(folder, 'bare.db')];
  return start(process.execPath, args, 'stdout', /^(\d+)$/);
}

/** JetStream with a file store, as it comes: it answers before the disk has the message. */
export async function startNats(program: string, folder: string): Promise<Baseline> {
  const args = ['--jetstream', '--store_dir', folder, '--addr', '127.0.0.1', '--port', '-1'];
  const nats = await start(program, args, 'stderr', /client connections on [\d.]+:(\d+)/);
  const stream = { name: 'mail', subjects: ['mail'], storage: 'file' };
  await (await natsRequester(nats.port, 'set-up', '$JS.API.STREAM.CREATE.mail', () => stream)).send();
  return nats;
}

export function natsSender({ port }: Baseline, index: number): Promise<Sender> {
  return natsRequester(port, `sender${index}`, 'mail', () => draftTo('anyone'));
}

/** Publishes, and waits for JetStream's answer on a subject of its own. */
function natsRequester(port: number, inbox: string, subject: string, body: () => object): Promise<Sender> {
  let greeting = `CONNECT {"verbose":false}\r\nSUB ${inbox} 1\r\n`;
  const request = (): string => {
    const payload = JSON.stringify(body());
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

async function start(
  program: string,
  args: string[],
  output: 'stdout' | 'stderr',
  portLine: RegExp,
): Promise<Baseline> {
  const server = spawn(program, args, {
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const ended = once(server, 'exit');
  const stop = async (): Promise<void> => {
    server.kill();
    await ended;
  };
  for await (const line of createInterface(server[output])) {
    const port = portLine.exec(line)?.[1];
    if (port) return { port: Number(port), stop };
  }
  throw new Error(`${program} ended without listening.`);
}
