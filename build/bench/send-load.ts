import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { freshKey } from '../../electron/cli/mail/draft.ts';
import { connect as connectClient, type Connection } from '../../electron/host/client.ts';
import type { ServedHost } from '../../test/rig/served-host.ts';
import { mailText } from './mail-text.ts';

/** One connection, with one message on its way at a time. It ends with its server. */
export interface Sender {
  /** Resolves when the server has accepted the message. */
  send(): Promise<unknown>;
}

/** Where one sender's messages go. */
export interface Target extends Connection {
  to: string;
}

export interface Load {
  /** Resolves to the sends that were accepted. */
  stop(): Promise<number>;
}

/** Written beforehand, so that the clients leave the processor to the server. */
const texts = Array.from({ length: 1000 }, mailText);

/** What `sconsole send` sends, with an idempotency key. */
export function draftTo(to: string): { to: string; content: string; key: string } {
  return { to, content: texts[Math.floor(Math.random() * texts.length)] as string, key: freshKey() };
}

/**
 * A sender on a plain socket, since Node's HTTP client takes more processor time than a fast server does.
 * `isAccepted` gets what has come of the answer so far, and throws if that is a refusal.
 */
export async function socketSender(
  port: number,
  request: () => string,
  isAccepted: (answer: string) => boolean,
): Promise<Sender> {
  const socket = connect({ host: '127.0.0.1', port, noDelay: true }).setEncoding('latin1');
  await once(socket, 'connect');
  let answer = '';
  let waiting: { resolve(): void; reject(error: unknown): void } | undefined;
  socket.on('error', (error) => waiting?.reject(error));
  socket.on('close', () => waiting?.reject(new Error('The server closed the connection.')));
  socket.on('data', (chunk: string) => {
    try {
      if (isAccepted((answer += chunk))) waiting?.resolve();
    } catch (error) {
      waiting?.reject(error);
    }
  });
  return {
    send: () =>
      new Promise<void>((resolve, reject) => {
        answer = '';
        waiting = { resolve, reject };
        socket.write(request());
      }),
  };
}

/** Through the CLI's own client, on `node:http`. */
export function clientSender(target: Target): Sender {
  const call = connectClient(target);
  return { send: () => call('POST /api/messages', draftTo(target.to)) };
}

export function httpSender({ url, token, to }: Target): Promise<Sender> {
  const { host, port } = new URL(url);
  const head = `POST /api/messages HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${token}\r\ncontent-type: application/json`;
  const request = (): string => {
    const body = JSON.stringify(draftTo(to));
    return `${head}\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
  };
  return socketSender(Number(port), request, (answer) => {
    const [start, length] = /content-length: (\d+).*?\r\n\r\n/is.exec(answer) ?? [];
    if (!start || answer.length < answer.indexOf(start) + start.length + Number(length)) return false;
    if (answer.startsWith('HTTP/1.1 200')) return true;
    throw new Error(`A send was refused: ${answer}`);
  });
}

export async function raiseRateLimit(host: ServedHost): Promise<void> {
  await host.call('PUT /api/settings/:key', { key: 'limits.sendsPerMinute', value: 100_000_000 });
}

/** Adds agents to a host that each write to the next. */
export async function addSendingAgents(host: ServedHost, count: number): Promise<Target[]> {
  await raiseRateLimit(host);
  const targets: Target[] = [];
  for (let index = 0; index < count; index++) {
    const { token } = await host.call('POST /api/agents', { name: `sender${index}` });
    targets.push({ url: host.url, token, to: `sender${(index + 1) % count}` });
  }
  return targets;
}

/** Keeps every sender busy, or lets each rest for `pauseMs` between messages. */
export function startLoad(senders: Sender[], pauseMs = 0): Load {
  const state = { stopped: false, accepted: 0 };
  const running = Promise.all(
    senders.map(async (sender) => {
      while (!state.stopped) {
        await sender.send();
        state.accepted++;
        if (pauseMs > 0) await setTimeout(pauseMs);
      }
    }),
  );
  // `stop` reports a failure.
  running.catch(() => undefined);
  return {
    async stop() {
      state.stopped = true;
      await running;
      return state.accepted;
    },
  };
}
