import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import type { ServedHost } from '../rig/served-host.ts';
import { invitationFor, untilListed } from '../rig/team.ts';
import { hostScreen, startPractice, startScript } from './console-page.ts';
import { store } from './files-page.ts';
import { enrol } from './rooms-page.ts';

async function fillProject(host: ServedHost) {
  const [api, web] = [await enrol(host, 'api'), await enrol(host, 'web')];
  await api.create('Move the orders table to the new schema');
  await api.create('编写迁移文档', { priority: 'low', due: '2020-01-01' });
  await web.create('Check the checkout form', { priority: 'medium' });
  await api.post('Mine', { type: 'task-claim', ref: 'T-001' });
  await web.post('Mine', { type: 'task-claim', ref: 'T-003' });
  await web.post('Done', { type: 'task-done', ref: 'T-003' });
  await web.post('Which schema?', {
    content: 'Is `orders.total` in **cents**? See [the note](https://example.com).',
  });
  await web.post('Numbers', { room: 'release' });
  await host.call('PUT /api/rooms/:room/round', { room: 'release', order: ['api', 'web'] });
  await api.call('POST /api/locks', { globs: ['db/migrations/**'] });
  await api.call('POST /api/questions', { question: 'May I drop the old orders table?' });
  await api.call('POST /api/messages', {
    to: 'ping',
    content: 'The schema is ready.\n\n```sql\nselect 1;\n```',
  });
}

async function fillTeam(host: ServedHost, peer: ServedHost) {
  const docs = await enrol(peer, 'docs');
  await untilListed(peer, 'web@ada');
  await untilListed(host, 'docs@bob');
  await docs.call('POST /api/messages', { to: 'web@ada', content: 'Please send me the style guide.' });
  await docs.call('POST /api/messages', { to: 'api@ada', content: 'Please review the release notes.' });
  await expect.poll(async () => (await host.call('GET /api/approvals', {})).requests).toHaveLength(3);
  await invitationFor(host, 'cleo');
}

/** Gives every view something to show. `peer` is another owner's machine in the host's team. */
export async function fillConsole(host: ServedHost, peer: ServedHost) {
  await Promise.all(['ping', 'pong'].map((name) => startPractice(host, name)));
  await host.call('POST /api/terminals/:agent/input', {
    agent: 'ping',
    data: 'ask pong Is the build green?\r',
  });
  await expect.poll(async () => (await hostScreen(host, 'ping')).text).toContain('Answer from');
  await fillProject(host);
  await fillTeam(host, peer);
  await startScript(host, 'tests', 'echo 3 tests failed; exit 1');

  const ping = (await host.call('GET /api/agents', {})).find(({ name }) => name === 'ping')!;
  await store(host, ping.instance_id, 'orders.csv', 'id,total\n1,1200\n2,450\n');
  await store(host, ping.instance_id, '迁移说明.md', '# Notes\n\nRun it *once*.');

  const folder = join(host.scratch, 'volume');
  mkdirSync(join(folder, 'registry'), { recursive: true });
  const entry = { instance_id: 36, api_port: 18_000, model_name: 'test', registered_at: new Date() };
  writeFileSync(join(folder, 'registry/36.json'), JSON.stringify(entry));
  await host.call('POST /api/bridges/volume', { folder });
  await host.call('PUT /api/remote-console', { enabled: true, listen: '127.0.0.1', port: 0 });
}
