import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { Call } from '#shared/api-request.ts';
import { connect, findRunningHost } from '../../electron/host/client.ts';
import { readHostRecord } from '../../electron/host/data-folder.ts';
import { stopHost } from '../../electron/host/stop-host.ts';
import { readProcess } from '../../electron/station/terminal/process-table.ts';
import { runMainBundle } from '../desktop/stand-in-electron.ts';
import { isAlive } from '../rig/observe.ts';
import { dist, scratchEnvironment, scratchFolder, serveHost } from '../rig/served-host.ts';

async function startSleeper(call: Call) {
  await call('POST /api/terminals', { name: 'sleeper', profile: 'shell', command: ['sleep', '600'] });
  return (await call('GET /api/terminals', {}))[0]!.pid;
}

function keepingAgents() {
  const scratch = scratchFolder();
  const env = scratchEnvironment(scratch);
  const home = env.SCONSOLE_HOME!;
  mkdirSync(home);
  writeFileSync(join(home, 'config.json'), '{"agents.keepRunning": true}');
  onTestFinished(async () => {
    if (readHostRecord(home)?.pid !== process.pid) await stopHost(home);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });
  return { scratch, env, home };
}

async function openApp(env: Record<string, string>, folder?: string) {
  const app = runMainBundle(env, undefined, folder);
  await vi.waitUntil(() => app.seen.urls[0] ?? app.seen.questions[0], 30_000);
  expect(app.seen.questions).toEqual([]);
  const connection = (await findRunningHost(env.SCONSOLE_HOME!))!;
  return { ...app, url: connection.url, call: connect(connection) };
}

it('quits without a question, and finds the same agents at its next start', async () => {
  const { env, home } = keepingAgents();
  const first = await openApp(env);
  const pid = await startSleeper(first.call);
  const hostPid = readHostRecord(home)!.pid;
  // A group of its own keeps the app's Ctrl-C from it.
  expect(readProcess(hostPid)).toMatchObject({ parent: process.pid, group: hostPid });
  first.quit();
  await expect.poll(() => first.seen.exitCode).toBe(0);
  expect(first.seen.questions).toEqual([]);

  const second = await openApp(env);
  expect(second.seen.urls).toEqual([expect.stringContaining(`${first.url}/#code=`)]);
  expect(await second.call('GET /api/terminals', {})).toMatchObject([{ pid, exit: null }]);
  expect(readFileSync(join(home, 'desktop/background-host.log'), 'utf8')).not.toContain('#code=');
});

it('offers to quit and stop the agents, in its menu and in the tray', async () => {
  const { env, home } = keepingAgents();
  const { call, seen } = await openApp(env);
  const pid = await startSleeper(call);
  const hostPid = readHostRecord(home)!.pid;
  const offer = (items: any[]) => items.find(({ label }) => label === 'Quit and Stop Agents');
  expect(offer(seen.tray.menu)).toBeDefined();
  offer(seen.menu.flatMap(({ submenu }) => submenu ?? [])).click();
  await expect.poll(() => seen.exitCode).toBe(0);
  expect([isAlive(hostPid), isAlive(pid), seen.questions]).toEqual([false, false, []]);
});

it('says why when the background host cannot start', async () => {
  const other = await serveHost();
  onTestFinished(() => other.stop());
  const { port } = new URL(other.url);
  const { question } = runMainBundle(keepingAgents().env, ['--port', port]);
  expect(await question(0)).toMatchObject({
    message: 'Sconsole could not start.',
    detail: expect.stringContaining(port),
  });
});

it('gives the host a mount of its own in an AppImage', async () => {
  const { env, scratch } = keepingAgents();
  const [appsMount, hostsMount] = ['app', 'host'].map((name) => {
    const mount = join(scratch, `mount of the ${name}`);
    cpSync(dist, join(mount, 'dist'), { recursive: true });
    symlinkSync(join(dist, '../node_modules'), join(mount, 'node_modules'));
    return mount;
  }) as [string, string];
  // As the start script of a real image does where Chromium's sandbox cannot work.
  const image = join(scratch, 'Sconsole.AppImage');
  const script = [
    '#!/bin/sh',
    'case " $* " in *" --no-sandbox "*) ;; *) set -- --no-sandbox "$@" ;; esac',
    `APPDIR='${hostsMount}' exec '${process.execPath}' "$@"`,
  ];
  writeFileSync(image, script.join('\n'), { mode: 0o755 });

  const app = await openApp({ ...env, APPIMAGE: image, APPDIR: appsMount }, join(appsMount, 'dist'));
  app.quit();
  await expect.poll(() => app.seen.exitCode).toBe(0);
  rmSync(appsMount, { recursive: true });

  expect((await fetch(app.url)).status).toBe(200);
  await app.call('POST /api/terminals', { name: 'ann', profile: 'practice' });
  const screen = () => app.call('GET /api/terminals/:agent/screen', { agent: 'ann' });
  await expect.poll(screen).toMatchObject({ state: 'idle' });
});
