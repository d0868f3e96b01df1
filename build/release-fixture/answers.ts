import type { CallKey, Input } from '#shared/contracts/api.ts';
import type { ServedHost } from '../../test/rig/served-host.ts';
import { consoleToken } from '../../test/rig/viewer.ts';
import type { Agents } from './story.ts';

type Question = { [K in CallKey]: [as: 'console' | 'api' | 'web', route: K, input: Input<K>] }[CallKey];

/** Not stored, so a later release or a later day may give others: wording, and what goes by the clock or by who runs. */
const unstored = ['notice', 'task_notice', 'holder_gone', 'modified'];

/** What ada's host answers, which every later release must answer too. */
export async function recordAnswers(ada: ServedHost, agents: Agents): Promise<unknown[]> {
  const workspace = agents.api.id;
  const questions: Question[] = [
    ['api', 'GET /api/inbox', {}],
    ['web', 'GET /api/inbox', {}],
    ['web', 'GET /api/mentions', {}],
    ['web', 'GET /api/search', { text: 'review' }],
    ['web', 'GET /api/search', { text: 'checkout' }],
    ['api', 'GET /api/board', {}],
    ['api', 'GET /api/workspaces/:workspace/files/:name/versions', { workspace, name: 'plan.md' }],
    ['api', 'GET /api/team/files', {}],
    ['console', 'GET /api/agents/:agent/threads', { agent: 'web' }],
    ['console', 'GET /api/approvals', {}],
    ['console', 'GET /api/approvals/history', {}],
    ['console', 'GET /api/policies', {}],
    ['console', 'GET /api/rooms/:room/posts', { project: 'shop', room: 'general' }],
    ['console', 'GET /api/rooms/:room/posts', { project: 'shop', room: 'design' }],
    ['console', 'GET /api/rooms/:room/posts', { project: 'notes', room: 'general' }],
    ['console', 'GET /api/layout', {}],
  ];
  const tokens = { console: await consoleToken(ada), api: agents.api.token, web: agents.web.token };
  const answers = [];
  for (const [as, route, input] of questions) {
    const ask = (): Promise<unknown> => ada.as(tokens[as])(route, input as never);
    // Reading marks mail as seen, so the second answer is the one that lasts.
    await ask();
    const text = JSON.stringify(await ask(), (key, value: unknown) =>
      unstored.includes(key) ? undefined : value,
    );
    answers.push({ as, route, input, answer: JSON.parse(text) as unknown });
  }
  return answers;
}
