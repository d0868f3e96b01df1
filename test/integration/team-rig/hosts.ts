import { expect, onTestFinished } from 'vitest';
import { serveHost, type ServedHost, type ServeOptions } from '../../rig/served-host.ts';
import { serveTeam, teamOf } from '../../rig/team.ts';

export async function host(options: ServeOptions) {
  const served = await serveHost(options);
  onTestFinished(() => served.stop());
  return served;
}

export async function team<const Owners extends readonly string[]>(owners: Owners) {
  const hosts = await serveTeam(owners);
  for (const served of hosts) onTestFinished(() => served.stop());
  return hosts;
}

/** An agent without a terminal. `on` gives the same agent after its host has started again. */
export async function agent(served: ServedHost, name: string) {
  const { token, instance_id: id } = await served.call('POST /api/agents', { name });
  const on = (running: ServedHost) => {
    const call = running.as(token);
    return {
      send: (to: string, content: string) => call('POST /api/messages', { to, content }),
      inbox: async () =>
        (await call('GET /api/inbox', { limit: 1000 })).messages.map(({ content }) => content),
      status: async (message: { id: string }) =>
        (await call('GET /api/messages/:id/status', { id: message.id })).status,
      discover: async () => (await call('GET /api/discover', {})).map(({ address }) => address).sort(),
      call,
    };
  };
  return { id, token, on, ...on(served) };
}

export async function untilLink(served: ServedHost, link: string) {
  await expect.poll(async () => (await teamOf(served)).link).toBe(link);
}

export async function untilDrained(served: ServedHost) {
  await expect.poll(async () => (await teamOf(served)).queued).toBe(0);
}
