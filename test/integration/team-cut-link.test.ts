import { expect, test } from 'vitest';
import { cabledHosts, whyNoNamespaces } from './team-rig/namespaces.ts';

const patiently = { timeout: 90_000, interval: 200 };

test(
  '1,000 sends each way over a link that is cut and restored are not lost, doubled or reordered',
  { timeout: 300_000 },
  async ({ skip }) => {
    const reason = whyNoNamespaces();
    skip(reason !== undefined, reason);
    const [hub, member] = await cabledHosts();
    const mailer = async (host: typeof hub, name: string) => {
      await host.call('PUT /api/settings/:key', { key: 'limits.sendsPerMinute', value: 10_000 });
      return host.as((await host.call('POST /api/agents', { name })).token);
    };
    const [api, web] = [await mailer(hub, 'api'), await mailer(member, 'web')];
    const { addresses } = await hub.call('POST /api/team/open', {});
    expect(addresses).toEqual([`${hub.address}:58092`, '127.0.0.1:58092']);
    const { invite } = await hub.call('POST /api/team/invitations', { owner: 'ada' });
    await member.call('POST /api/team/join', { invite });
    await expect.poll(() => hub.call('GET /api/agents', {})).toHaveLength(2);

    const contents: string[] = [];
    const sendUpTo = async (count: number) => {
      while (contents.length < count) {
        const content = `number ${contents.length}`;
        contents.push(content);
        await Promise.all([
          api('POST /api/messages', { to: 'web', content }),
          web('POST /api/messages', { to: 'api', content }),
        ]);
      }
    };
    const status = () => member.call('GET /api/team', {});

    await sendUpTo(200);
    // Requests still arrive but their answers do not, until the member gives up and has to send them again.
    hub.ip('route', 'add', 'blackhole', member.address);
    await sendUpTo(400);
    await expect.poll(async () => (await status()).problem, patiently).not.toBeNull();
    expect((await status()).queued).toBeGreaterThan(0);
    hub.ip('route', 'delete', 'blackhole', member.address);
    await expect.poll(async () => (await status()).queued, patiently).toBe(0);
    for (const count of [500, 700]) {
      await sendUpTo(count);
      member.ip('link', 'set', 'cable', 'down');
      await sendUpTo(count + 100);
      member.ip('link', 'set', 'cable', 'up');
    }
    await sendUpTo(1000);

    await expect.poll(async () => (await status()).queued, patiently).toBe(0);
    for (const reader of [api, web]) {
      const inbox = () => reader('GET /api/inbox', { limit: 1000 });
      await expect
        .poll(async () => (await reader('GET /api/inbox/count', {})).unread, patiently)
        .toBeGreaterThanOrEqual(1000);
      const { messages, next } = await inbox();
      expect(messages.map(({ content }) => content)).toEqual(contents);
      expect(next).toBeNull();
    }
  },
);
