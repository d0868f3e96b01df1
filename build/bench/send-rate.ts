import { setTimeout } from 'node:timers/promises';
import { findOnPath } from '../bootstrap/programs.cjs';
import { serveHost, type ServedHost } from '../../test/rig/served-host.ts';
import { natsSender, startBareServer, startNats, type Baseline } from './baseline-servers.ts';
import { interleaved, median, ratioRow, type Row } from './measure.ts';
import { addSendingAgents, clientSender, httpSender, startLoad, type Sender } from './send-load.ts';

const clients = 32;
const rounds = 5;
const sampleMs = 3000;

async function sendsPerSecond(senders: Sender[]): Promise<number> {
  const start = performance.now();
  const load = startLoad(senders);
  await setTimeout(sampleMs);
  return (await load.stop()) / ((performance.now() - start) / 1000);
}

async function contender(
  opening: (Sender | Promise<Sender>)[],
  afterwards?: () => Promise<unknown>,
): Promise<() => Promise<number>> {
  const senders: Sender[] = [];
  for (const sender of opening) senders.push(await sender);
  return async () => {
    const rate = await sendsPerSecond(senders);
    await afterwards?.();
    return rate;
  };
}

/** A search waits for the index to catch up, which would otherwise take processor time from the next contender. */
function untilIndexed(host: ServedHost): Promise<unknown> {
  return host.call('GET /api/search', { text: 'anything' });
}

export async function sendRate(): Promise<Row[]> {
  const host = await serveHost();
  const baselines: Baseline[] = [];
  try {
    const agents = await addSendingAgents(host, clients);
    const bare = await startBareServer(host.scratch);
    baselines.push(bare);
    const bareAgents = agents.map((agent) => ({ ...agent, url: `http://127.0.0.1:${bare.port}` }));
    const natsProgram = findOnPath('nats-server');
    const nats = natsProgram && (await startNats(natsProgram, host.scratch));
    if (nats) baselines.push(nats);

    const samples = await interleaved<string>(rounds, {
      host: await contender(agents.map(httpSender), () => untilIndexed(host)),
      bare: await contender(bareAgents.map(httpSender)),
      hostByClient: await contender(agents.map(clientSender), () => untilIndexed(host)),
      bareByClient: await contender(bareAgents.map(clientSender)),
      ...(nats && { nats: await contender(agents.map((_, index) => natsSender(nats, index))) }),
    });
    const compare = (measure: string, ours: string, baseline: string, target = {}): Row =>
      samples[ours] && samples[baseline]
        ? ratioRow(measure, {
            ours: median(samples[ours]),
            baseline: median(samples[baseline]),
            unit: 'a second',
            ...target,
          })
        : { measure, figure: 'not measured: nats-server is not on PATH' };
    const target = { atLeast: 0.45 };
    return [
      compare(`Sends to a bare server's, ${clients} plain sockets`, 'host', 'bare', target),
      compare(`The same, ${clients} node:http clients`, 'hostByClient', 'bareByClient', target),
      compare('NATS JetStream to the bare server, plain sockets', 'nats', 'bare'),
    ];
  } finally {
    await Promise.all(baselines.map((baseline) => baseline.stop()));
    await host.stop();
  }
}
