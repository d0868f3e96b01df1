import type { Call } from '#shared/api-request.ts';
import { freshKey } from '../../electron/cli/mail/draft.ts';
import { serveHost, type ServedHost } from '../../test/rig/served-host.ts';
import { fillMail } from './fill-mail.ts';
import { mailText, wordOf } from './mail-text.ts';
import { interleaved, median, ratioRow, secondsOf, type Row } from './measure.ts';
import { raiseRateLimit } from './send-load.ts';

const [few, many] = [10_000, 1_000_000];
const names = Array.from({ length: 10 }, (_, index) => `agent${index}`);
const rounds = 200;

type Work = (call: Call) => Promise<unknown>;

function searchFor(text: string): Work {
  return (call) => call('GET /api/search', { text, limit: 20 });
}

/** Sending is last, since it changes what the others would find. */
const works: Record<string, Work> = {
  inbox: (call) => call('GET /api/inbox', {}),
  'search for a common word': searchFor(wordOf(3)),
  'search for a rarer word': searchFor(wordOf(150)),
  'search for two words': searchFor(`${wordOf(12)} ${wordOf(25)}`),
  'search for a path': searchFor('src/auth.ts'),
  'search in Chinese': searchFor('分析'),
  'search for an absent word': searchFor('absent'),
  send: (call) => call('POST /api/messages', { to: 'agent1', content: mailText(), key: freshKey() }),
};

async function agentOn(host: ServedHost): Promise<Call> {
  await raiseRateLimit(host);
  return host.as((await host.call('POST /api/agents/:agent/tokens', { agent: 'agent0' })).token);
}

export async function muchMail(): Promise<Row[]> {
  const hosts: ServedHost[] = [];
  try {
    for (const count of [few, many]) hosts.push(await serveHost({ scratch: await fillMail(names, count) }));
    const [small, large] = (await Promise.all(hosts.map(agentOn))) as [Call, Call];
    const rows: Row[] = [];
    for (const [name, work] of Object.entries(works)) {
      const samples = await interleaved(rounds, {
        small: () => secondsOf(() => work(small)),
        large: () => secondsOf(() => work(large)),
      });
      rows.push(
        ratioRow(`1,000,000 to 10,000 messages: ${name}`, {
          ours: 1000 * median(samples.large),
          baseline: 1000 * median(samples.small),
          unit: 'ms',
          atMost: 2,
        }),
      );
    }
    return rows;
  } finally {
    await Promise.all(hosts.map((host) => host.stop()));
  }
}
