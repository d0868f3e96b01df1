import { expect, onTestFinished, test } from 'vitest';
import { host } from '../integration/team-rig/hosts.ts';
import { agentOn, join, share } from '../integration/team-rig/projects.ts';
import { scraperOf } from '../rig/metrics.ts';
import { freshSchema } from '../rig/postgres.ts';
import type { ServedHost } from '../rig/served-host.ts';
import { suiteCluster } from '../rig/team-database.ts';
import { joinTeam, serveHubs, teamOf, untilListed } from '../rig/team.ts';

const patiently = { timeout: 90_000, interval: 100 };
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

test.skipIf(!suiteCluster)(
  'killing either of two hubs under load loses, doubles, skips and reorders no mail, post or number',
  { timeout: 300_000 },
  async () => {
    const hubs = await serveHubs(await freshSchema(suiteCluster!), 2);
    for (const hub of [...hubs]) onTestFinished(() => hub.stop());
    const members = await Promise.all(upTo(3).map(() => host({ owner: 'ada' })));
    const lift = (served: ServedHost, key: string) =>
      served.call('PUT /api/settings/:key', { key, value: 1e6 });
    for (const hub of hubs) await lift(hub, 'limits.relayedPerMinute');
    const agents: Awaited<ReturnType<typeof agentOn>>[] = [];
    for (const member of members) {
      await lift(member, 'limits.sendsPerMinute');
      await joinTeam(hubs[0]!, member, 'ada');
      agents.push(await agentOn(member, 'load'));
      await (agents.length === 1 ? share : join)(member, 'load');
    }
    for (const member of members) for (const { name } of agents) await untilListed(member, `${name}@ada`);

    // No call may fail: the hosts have to hide each death from their agents.
    let running = true;
    const loops: { count: number; ended: Promise<void> }[] = [];
    const repeat = (step: (count: number) => Promise<unknown>) => {
      const loop = { count: 0, ended: Promise.resolve() };
      loop.ended = (async () => {
        for (; running; loop.count++) await step(loop.count + 1);
      })();
      loops.push(loop);
      return loop;
    };
    const numbers: number[] = [];
    const loads = agents.map((agent) => {
      const others = agents.filter((other) => other !== agent);
      const sent: string[] = [];
      const mail = repeat(async (count) => {
        for (const { name: to } of others)
          sent.push((await agent.call('POST /api/messages', { to, content: `${agent.name} ${count}` })).id);
        // A send is answered before it is relayed, so this keeps the mail in step with the hubs.
        if (count % 3 === 0) numbers.push(await agent.next());
      });
      const posts = repeat((count) => agent.post(`${agent.name} ${count}`));
      return { agent, sent, mail, posts };
    });
    const ended = Promise.all(loops.map((loop) => loop.ended));
    const untilAllHaveGoneOn = () => {
      const goals = loops.map(({ count }) => count + 12);
      const goneOn = async () =>
        expect.poll(() => loops.every(({ count }, at) => count >= goals[at]!), patiently).toBe(true);
      return Promise.race([ended, goneOn()]);
    };
    const inUse = () => Promise.all(members.map(async (member) => (await teamOf(member)).address_in_use));

    try {
      // First one that has a member, then the one that all have fled to.
      await untilAllHaveGoneOn();
      const addresses = await Promise.all(hubs.map(async (hub) => (await teamOf(hub)).addresses[0]));
      const first = addresses.indexOf((await inUse())[0]!);
      for (const [victim, survivor] of [
        [first, 1 - first],
        [1 - first, first],
      ] as const) {
        await hubs[victim]!.kill('SIGKILL');
        await untilAllHaveGoneOn();
        expect(await inUse()).toEqual(members.map(() => addresses[survivor]));
        if (victim === first)
          hubs[first] = await host({ scratch: hubs[first]!.scratch, env: hubs[first]!.env });
      }
      running = false;
      await ended;
      const scraper = await scraperOf(hubs[first]!);
      for (const member of members)
        await expect.poll(async () => (await teamOf(member)).queued, patiently).toBe(0);
      await expect.poll(scraper.values, patiently).toMatchObject({ sconsole_team_hub_waiting_parcels: 0 });
    } finally {
      running = false;
    }

    expect(numbers.toSorted((a, b) => a - b)).toEqual(upTo(numbers.length));
    const inOrder = (texts: string[], { name }: { name: string }) =>
      texts.filter((text) => text.startsWith(`${name} `)).map((text) => Number(text.split(' ')[1]));
    const logs: string[][] = [];
    for (const { agent: reader, sent } of loads) {
      for (const id of sent)
        await expect
          .poll(async () => (await reader.call('GET /api/messages/:id/status', { id })).status)
          .not.toBe('queued');
      const inbox: string[] = [];
      for (let after: string | null | undefined; after !== null;) {
        const page = await reader.call('GET /api/inbox', { limit: 1000, after });
        inbox.push(...page.messages.map(({ content }) => content));
        after = page.next;
      }
      const log = async () =>
        (await reader.call('GET /api/rooms/:room/posts', { room: 'general', limit: 1000 })).posts
          .map(({ subject }) => subject)
          .reverse();
      await expect.poll(log).toHaveLength(loads.reduce((sum, { posts }) => sum + posts.count, 0));
      logs.push(await log());
      for (const { agent, mail, posts } of loads) {
        expect(inOrder(inbox, agent)).toEqual(agent === reader ? [] : upTo(mail.count));
        expect(inOrder(logs.at(-1)!, agent)).toEqual(upTo(posts.count));
      }
    }
    expect(logs).toEqual(logs.map(() => logs[0]));
  },
);
