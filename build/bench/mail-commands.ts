import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { serveHost, type ServedHost } from '../../test/rig/served-host.ts';
import { mailText } from './mail-text.ts';
import { interleaved, median, ratioRow, secondsOf, type Row } from './measure.ts';
import { raiseRateLimit } from './send-load.ts';

const rounds = 60;
const waitingMessages = 5;

/** What a program in an agent's terminal really has, PATH included. */
async function environmentOfAgent(host: ServedHost, name: string): Promise<NodeJS.ProcessEnv> {
  await host.call('POST /api/terminals', { name, profile: 'shell', command: ['cat'] });
  const pid = (await host.call('GET /api/terminals', {}))[0]?.pid;
  // Until the fork has become the program, its environment is the host's.
  while (readFileSync(`/proc/${pid}/comm`, 'utf8') !== 'cat\n') await host.call('GET /api/self', {});
  const pairs = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').filter(Boolean);
  return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2))) as NodeJS.ProcessEnv;
}

export async function mailCommands(): Promise<Row[]> {
  const host = await serveHost();
  try {
    await raiseRateLimit(host);
    await host.call('POST /api/agents', { name: 'peer' });
    const env = await environmentOfAgent(host, 'bench');
    for (let sent = 0; sent < waitingMessages; sent++)
      await host.call('POST /api/messages', { to: 'bench', content: mailText() });
    const ms = async (program: string, ...args: string[]): Promise<number> =>
      1000 * (await secondsOf(() => promisify(execFile)(program, args, { env })));
    const samples = await interleaved(rounds, {
      node: () => ms(process.execPath, '-e', '0'),
      send: () => ms('sconsole', 'send', 'peer', mailText()),
      inbox: () => ms('sconsole', 'inbox'),
    });
    return (['send', 'inbox'] as const).map((command) =>
      ratioRow(`sconsole ${command}, to node -e 0`, {
        ours: median(samples[command]),
        baseline: median(samples.node),
        unit: 'ms',
        atMost: 2,
      }),
    );
  } finally {
    await host.stop();
  }
}
