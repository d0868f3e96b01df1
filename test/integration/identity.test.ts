import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { refusal, screenOf, startScript, untilText } from '../rig/observe.ts';
import { serveHost, type ServedHost } from '../rig/served-host.ts';

/** As if the console had been started from inside an agent's terminal, in the desktop app. */
const parentAgent = {
  SCONSOLE_SERVER: 'http://127.0.0.1:1/parent',
  AGENT_INSTANCE_ID: 'parent',
  CLAUDECODE: '1',
  CLAUDE_CODE_ENTRYPOINT: 'parent',
  ELECTRON_RUN_AS_NODE: '1',
  APPIMAGE: '/opt/Sconsole.AppImage',
  APPDIR: '/mnt/sconsole',
  LD_LIBRARY_PATH: '/mnt/sconsole/usr/lib:/opt/own/lib',
  EDITOR: 'nano',
};

let host: ServedHost;
beforeAll(async () => void (host = await serveHost({ env: parentAgent })));
afterAll(() => host.stop());

async function environmentOf(name: string) {
  const file = join(host.scratch, `${name}.env`);
  await startScript(host, name, `env > '${file}'; echo written; sleep 600`);
  await untilText(host, name, 'written');
  return Object.fromEntries(
    readFileSync(file, 'utf8')
      .split('\n')
      .map((line) => line.split(/=(.*)/)),
  );
}

it("a new agent inherits none of another agent's identity or nesting variables", async () => {
  const env = await environmentOf('child');
  const me = await host.as(env.SCONSOLE_TOKEN)('GET /api/whoami', {});
  expect(me.address).toBe('child@ada');
  expect(env).toMatchObject({
    SCONSOLE_SERVER: host.url,
    AGENT_INSTANCE_ID: String(me.instance_id),
    EDITOR: 'nano',
    LD_LIBRARY_PATH: '/opt/own/lib',
  });
  expect(Object.keys(env).filter((name) => /^(APP|CLAUDE|ELECTRON|SCONSOLE_HOME)/.test(name))).toEqual([]);
});

it('a restarted and renamed agent keeps its mailbox, and its old token ends', async () => {
  const peer = host.as((await host.call('POST /api/agents', { name: 'peer' })).token);
  const before = host.as((await environmentOf('before')).SCONSOLE_TOKEN);
  const { id } = await before('POST /api/messages', { to: 'peer', content: 'question' });
  await host.call('POST /api/terminals/:agent/stop', { agent: 'before' });
  await host.call('PUT /api/agents/:agent', { agent: 'before', name: 'after' });
  await peer('POST /api/messages/:id/reply', { id, content: 'answer' });

  const after = host.as((await environmentOf('After')).SCONSOLE_TOKEN);
  expect((await after('GET /api/inbox', {})).messages).toMatchObject([
    { content: 'answer', to_address: 'after@ada' },
  ]);
  expect((await refusal(before('GET /api/inbox', {}))).status).toBe(401);
});

it('a second agent under a live name is refused, in any letter case and even at the same moment', async () => {
  const starts = await Promise.allSettled(
    ['twin', 'TWIN', 'Twin'].map((name) => startScript(host, name, 'sleep 600')),
  );
  expect(starts.map((start) => (start.status === 'rejected' ? start.reason.code : 'started')).sort()).toEqual(
    ['already_running', 'already_running', 'started'],
  );
  expect((await screenOf(host, 'twin')).exit).toBeNull();
  expect((await refusal(host.call('POST /api/agents', { name: 'tWin' }))).code).toBe('name_taken');
});

it.each(['bot', 'ALL', '123456', 'a@b', '-x', 'two words', ''])('the name "%s" is refused', async (name) => {
  expect([400, 409]).toContain((await refusal(host.call('POST /api/agents', { name }))).status);
});

it('discover lists the other agents with their presence, and neither the human nor the bot', async () => {
  const [me, other] = [
    await host.call('POST /api/agents', { name: '后端' }),
    await host.call('POST /api/agents', { name: 'other', model: 'm1' }),
  ];
  const found = async () => host.as(me.token)('GET /api/discover', {});
  const everyone = (await host.call('GET /api/agents', {})).map(({ name }) => name);
  expect((await found()).map(({ name }) => name)).toEqual(everyone.filter((name) => name !== '后端'));
  expect(everyone).not.toContain('bot');
  expect(everyone).not.toContain('ada');
  expect(String(other.instance_id)).toMatch(/^[1-9]\d{5}$/);
  expect((await found()).at(-1)).toMatchObject({
    address: 'other@ada',
    model_name: 'm1',
    state: 'offline',
    ringable: false,
  });
  await host.as(other.token)('GET /api/inbox', {});
  expect((await found()).at(-1)).toMatchObject({ state: 'external' });
});

it('a removed agent frees its name, ends its tokens and keeps its mail', async () => {
  const old = await host.call('POST /api/agents', { name: 'temp' });
  const { id } = await host.as(old.token)('POST /api/messages', { to: '@ada', content: 'farewell' });
  await host.call('DELETE /api/agents/:agent', { agent: 'temp' });
  expect((await refusal(host.as(old.token)('GET /api/whoami', {}))).status).toBe(401);
  expect((await host.call('POST /api/agents', { name: 'temp' })).instance_id).not.toBe(old.instance_id);
  expect((await host.call('GET /api/threads/:id', { id })).messages).toMatchObject([
    { from: old.instance_id },
  ]);
});
