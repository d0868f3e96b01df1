import { setTimeout } from 'node:timers/promises';
import { findOnPath } from '../bootstrap/programs.cjs';
import { serveHost, type ServedHost } from '../../test/rig/served-host.ts';
import { startBareServer, startNats, type Baseline } from './baseline-servers.ts';
import { interleaved, median, ratioRow, type Row } from './measure.ts';
import { hostSenders, startLoad, type Sender } from './send-load.ts';

const clients = 32;
const rounds = 5;
const sampleMs = 3000;

async function sendsPerSecond(senders: Sender[]): Promise<number> {
  const start = performance.now();
  const load = startLoad(senders);
  await setTimeout(sampleMs);
  return (await load.stop()) / ((performance.now() - start) / 1000);
}

/** A search waits for the index to catch up, which would otherwise take processor time from the next contender. */
function untilIndexed(host: ServedHost): Promise<unknown> {
  return host.call('GET /api/search', { text: 'anything' });
}

export async function sendRate(): Promise<Row[]> {
  const host = await serveHost();
  const baselines: Baseline[] = [];
  const contender = (baseline: Baseline): (() => Promise<number>) => {
    baselines.push(baseline);
    return () => sendsPerSecond(baseline.senders);
  };
  try {
    const senders = await hostSenders(host, clients);
    const natsProgram = findOnPath('nats-server');
    const samples = await interleaved<string>(rounds, {
      async host() {
        const rate = await sendsPerSecond(senders);
        await untilIndexed(host);
        return rate;
      },
      bare: contender(await startBareServer(host.scratch, clients)),
      ...(natsProgram && { nats: contender(await startNats(natsProgram, host.scratch, clients)) }),
    });
    const against = { baseline: median(samples.bare ?? []), unit: 'a second' };
    const nats = 'The same, NATS JetStream';
    return [
      ratioRow(`Sends, ${clients} clients, to a bare server`, {
        ours: median(samples.host ?? []),
        ...against,
        atLeast: 0.45,
      }),
      samples.nats
        ? ratioRow(nats, { ours: median(samples.nats), ...against })
        : { measure: nats, figure: 'not measured: nats-server is not on PATH' },
    ];
  } finally {
    await Promise.all(baselines.map((baseline) => baseline.stop()));
    await host.stop();
  }
}
