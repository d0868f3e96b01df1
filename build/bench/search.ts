// Run by itself, as it takes minutes: node build/bench/search.ts [MESSAGES…]
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { settingsSchema } from '#shared/settings.ts';
import type { Hub } from '../../electron/hub/hub.ts';
import type { Party } from '../../electron/hub/identity/party.ts';
import { addAgent } from '../../electron/hub/identity/registry.ts';
import { createSend } from '../../electron/hub/mail/send.ts';
import { openHub } from '../../electron/hub/open-hub.ts';
import { catchUp } from '../../electron/hub/search/indexer.ts';
import { search } from '../../electron/hub/search/search.ts';
import { scratchFolder } from '../../test/rig/served-host.ts';
import { secondsOf } from './measure.ts';

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 300_000];
const tries = 200;
const sentTogether = 250;
const cases = [
  ['agent0', 'migration'],
  ['agent0', 'migr orders'],
  ['agent0', 'src/auth.ts'],
  ['agent0', '分析'],
  ['agent0', '서버'],
  ['agent0', 'absent'],
  ['agent0', 'src/ts'],
  ['quiet', 'migration'],
] as const;

/** Every message holds every common word, which is the hard case for an index. */
const textOf = (index: number): string =>
  `Migration ${index} of the orders table touches src/auth.ts and build${(index * 7919) % 100_003}. 请帮我分析数据 서버에서 확인`;

/** Processor time, which other programs on the machine disturb less than the clock. */
async function meanMs(hub: Hub, reader: Party, text: string): Promise<string> {
  const start = process.cpuUsage();
  for (let done = 0; done < tries; done++) await search(hub, reader, { text, limit: 20 });
  const { user, system } = process.cpuUsage(start);
  return ((user + system) / 1000 / tries).toFixed(1);
}

const folder = scratchFolder();
const path = join(folder, 'hub.db');
const settings = { ...settingsSchema.parse({}), 'limits.sendsPerMinute': Number.MAX_SAFE_INTEGER };
const hub = await openHub({ path, ownerName: 'bench', settings: () => settings });
try {
  for (const name of ['quiet', ...Array.from({ length: 10 }, (_, index) => `agent${index}`)])
    await addAgent(hub, { name });
  const agent = (name: string): Party => hub.directory.agents().find((each) => each.name === name) as Party;
  const send = createSend(hub);
  // The quiet agent's only mail is the oldest, behind all the others' hits.
  const sendOne = (index: number): Promise<unknown> =>
    send({
      sender: agent(`agent${index % 10}`),
      to: index < 20 ? 'quiet' : `agent${(index + 1) % 10}`,
      content: textOf(index),
    });
  let sent = 0;
  for (const size of sizes) {
    const fresh = size - sent;
    while (sent < size)
      await Promise.all(Array.from({ length: Math.min(sentTogether, size - sent) }, () => sendOne(sent++)));
    const before = statSync(path).size;
    const seconds = await secondsOf(() => catchUp(hub));
    const bytes = (statSync(path).size - before) / fresh;
    console.log(
      `${size} messages: ${Math.round(fresh / seconds)} indexed a second, ${Math.round(bytes)} bytes of index each`,
    );
    for (const [name, text] of cases)
      console.log(`  ${name} finds "${text}": ${await meanMs(hub, agent(name), text)} ms`);
  }
} finally {
  await hub.store.close();
  rmSync(folder, { recursive: true });
}
