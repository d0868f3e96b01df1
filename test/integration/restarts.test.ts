import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { refusal, screenOf, startScript, type, untilText } from '../rig/observe.ts';
import { serveHost, type ServedHost } from '../rig/served-host.ts';

let host: ServedHost;
beforeEach(async () => {
  host = await serveHost();
});
afterEach(() => host.stop());

async function restartHost(signal?: NodeJS.Signals) {
  await host.kill(signal);
  host = await serveHost({ scratch: host.scratch });
}
const terminals = () => host.call('GET /api/terminals', {});
const startShell = (name: string, cwd?: string) =>
  host.call('POST /api/terminals', { name, profile: 'shell', cwd });
const ids = async () => (await terminals()).map(({ instance_id }) => instance_id);

it.each(['SIGTERM', 'SIGKILL'] as const)(
  'brings back only those that were running, after %s',
  async (signal) => {
    const running = await startShell('running');
    for (const name of ['stopped', 'closed', 'exited']) await startShell(name);
    await startScript(host, 'one-off', 'echo deploying; sleep 600');
    await host.call('POST /api/terminals/:agent/stop', { agent: 'stopped' });
    await host.call('DELETE /api/terminals/:agent', { agent: 'closed' });
    await type(host, 'exited', 'exit\r');
    await expect.poll(async () => (await screenOf(host, 'exited')).exit).not.toBeNull();

    await restartHost(signal);

    expect(await terminals()).toMatchObject([
      { instance_id: running.instance_id, restored: true, exit: null },
    ]);
  },
);

it('brings back an agent that was signalled just before the host', async () => {
  const { instance_id } = await startShell('worker');
  process.kill((await terminals())[0]!.pid, 'SIGHUP');
  await expect.poll(async () => (await screenOf(host, 'worker')).exit).not.toBeNull();

  await restartHost();

  expect(await ids()).toEqual([instance_id]);
});

it('brings back none while the setting is off, nor once it is on again', async () => {
  await startShell('worker');
  for (const value of [false, true]) {
    await host.call('PUT /api/settings/:key', { key: 'agents.restore', value });
    await restartHost();
    expect(await terminals()).toEqual([]);
  }
});

it('lets a start replace a restored run, unless a human has typed in it', async () => {
  for (const name of ['untouched', 'touched']) await startShell(name);
  await restartHost();
  await type(host, 'touched', 'x');

  await startShell('untouched');

  expect((await refusal(startShell('touched'))).code).toBe('already_running');
  expect((await refusal(startShell('untouched'))).code).toBe('already_running');
  expect((await terminals()).map(({ restored }) => restored)).toEqual([false, true]);
});

it('shows why an agent could not be restored, and restores the others', async () => {
  const folder = join(host.scratch, 'project');
  mkdirSync(folder);
  await startShell('homeless', folder);
  await startShell('other');
  rmSync(folder, { recursive: true });

  await restartHost();

  await untilText(host, 'homeless', 'could not be restored');
  expect(await terminals()).toMatchObject([
    { problem: expect.stringContaining(`${folder} does not exist`) },
    { problem: null, exit: null },
  ]);
  mkdirSync(folder);
  await host.call('POST /api/terminals/:agent/restart', { agent: 'homeless' });
  expect((await terminals())[0]).toMatchObject({ problem: null, exit: null, cwd: folder });
});

it('starts afresh when a resume fails, says so, and keeps the conversation for the next try', async () => {
  const claude = join(host.scratch, 'claude');
  const script = `case "$*" in *'--resume abc'*) [ -e ~/mended ] || exit 1;; esac; echo ready; exec sleep 600`;
  writeFileSync(claude, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { instance_id } = await host.call('POST /api/terminals', {
    name: 'worker',
    profile: 'claude-code',
    command: [claude],
  });
  writeFileSync(join(host.home, 'agents', String(instance_id), 'conversation'), '"session_id":"abc"');

  await restartHost();

  await untilText(host, 'worker', 'could not be resumed');
  expect(await terminals()).toMatchObject([{ conversation: 'lost', exit: null }]);
  writeFileSync(join(host.scratch, 'mended'), '');
  await restartHost();
  await untilText(host, 'worker', 'ready');
  expect(await terminals()).toMatchObject([{ conversation: 'resumed', exit: null }]);
});
