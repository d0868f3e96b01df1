import { expect } from 'vitest';
import type { ServedHost } from '../../rig/served-host.ts';
import { untilListed } from '../../rig/team.ts';

export const newTask = {
  type: 'task-create',
  goal: 'Ship',
  phase: 'one',
  priority: 'high',
  due: '2030-01-01',
};
let agents = 0;

/** Names are unique, since one owner's agents cannot share one. */
export async function agentOn(host: ServedHost, project: string) {
  const name = `agent${++agents}`;
  const { token } = await host.call('POST /api/agents', { name, project });
  const call = host.as(token);
  const post = (subject: string, more = {}) =>
    call('POST /api/rooms/:room/posts', { room: 'general', type: 'message', subject, ...more });
  return {
    name,
    token,
    call,
    post,
    create: (subject: string, assignee = 'none') => post(subject, { ...newTask, assignee }),
    claim: (ref: string) => post('Mine', { type: 'task-claim', ref }),
    posts: async (room = 'general') => (await call('GET /api/rooms/:room/posts', { room })).posts,
    tasks: async () => (await call('GET /api/board', {})).tasks,
    inbox: async () => (await call('GET /api/inbox', {})).messages,
    next: async (counter = 'migration') =>
      (await call('POST /api/counters/:counter/next', { counter })).value,
  };
}

export const share = (host: ServedHost, project: string) =>
  host.call('POST /api/projects/share', { project });
export const join = (host: ServedHost, project: string) => host.call('POST /api/projects/join', { project });
export const sharingOf = async (host: ServedHost, project: string) =>
  (await host.call('GET /api/projects', {})).find(({ name }) => name === project)?.sharing;
export const subjectsOn = async (host: ServedHost, project: string, room = 'general') =>
  (await host.call('GET /api/rooms/:room/posts', { project, room })).posts.map(({ subject }) => subject);
export const refused = (code: string, text: string) => ({ code, message: expect.stringContaining(text) });

/** A project of ada's that bob has joined, with an agent of each. */
export async function together(ada: ServedHost, bob: ServedHost, project: string) {
  const [one, two] = [await agentOn(ada, project), await agentOn(bob, project)];
  await share(ada, project);
  await join(bob, project);
  await untilListed(ada, `${two.name}@bob`);
  await untilListed(bob, `${one.name}@ada`);
  return [one, two] as const;
}
