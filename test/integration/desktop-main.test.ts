import { existsSync, rmSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { connect, findRunningHost } from '../../electron/host/client.ts';
import { readHostRecord } from '../../electron/host/data-folder.ts';
import { runMainBundle } from '../desktop/stand-in-electron.ts';
import { scratchEnvironment, scratchFolder, serveHost } from '../rig/served-host.ts';

function freshEnvironment() {
  const scratch = scratchFolder();
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  return scratchEnvironment(scratch);
}

async function openApp(env = freshEnvironment()) {
  const app = runMainBundle(env);
  await vi.waitUntil(() => app.seen.urls.length > 0, 30_000);
  const home = env.SCONSOLE_HOME!;
  const connection = (await findRunningHost(home))!;
  return { ...app, home, url: connection.url, call: connect(connection) };
}

async function served() {
  const host = await serveHost();
  onTestFinished(() => host.stop());
  return host;
}

const sleeper = { name: 'sleeper', profile: 'shell', command: ['sleep', '600'] };

describe('the app with no host running', () => {
  it('hosts in its own process and serves mail', async () => {
    const { home, url, call, seen } = await openApp();
    expect(readHostRecord(home)?.pid).toBe(process.pid);
    expect(seen.urls).toEqual([expect.stringContaining(`${url}/#code=`)]);
    const ann = await call('POST /api/agents', { name: 'ann' });
    const bob = await call('POST /api/agents', { name: 'bob' });
    await connect({ url, token: ann.token })('POST /api/messages', { to: 'bob', content: 'Hello' });
    const { messages } = await connect({ url, token: bob.token })('GET /api/inbox', {});
    expect(messages).toMatchObject([{ from: ann.instance_id, content: 'Hello' }]);
  });

  it('quits without a question when no agent runs', async () => {
    const { quit, seen, home } = await openApp();
    quit();
    await expect.poll(() => seen.exitCode).toBe(0);
    expect(seen.questions).toEqual([]);
    expect(await findRunningHost(home)).toBeUndefined();
  });

  it('asks before quitting with an agent running, and stops it only on a yes', async () => {
    const { quit, question, seen, call } = await openApp();
    await call('POST /api/terminals', sleeper);
    quit();
    expect(await question(0)).toMatchObject({
      message: 'An agent is running. Quit?',
      detail: expect.stringContaining('they resume'),
    });
    (await question(0)).answer('Cancel');
    const [terminal] = await call('GET /api/terminals', {});
    expect([terminal!.exit, seen.exitCode]).toEqual([null, undefined]);

    quit();
    (await question(1)).answer('Stop Agents and Quit');
    await expect.poll(() => seen.exitCode).toBe(0);
    expect(() => process.kill(terminal!.pid, 0)).toThrow('ESRCH');
  });

  it('says why when the host cannot start', async () => {
    const { port } = new URL((await served()).url);
    const { question, seen } = runMainBundle(freshEnvironment(), ['--port', port]);
    expect(await question(0)).toMatchObject({
      message: 'Sconsole could not start.',
      detail: expect.stringContaining(port),
    });
    (await question(0)).answer('Quit');
    await expect.poll(() => seen.exitCode).toBe(1);
  });
});

describe('the app beside a running host', () => {
  it('quits without a question and leaves the host and its agents running', async () => {
    const host = await served();
    await host.call('POST /api/terminals', sleeper);
    const { quit, seen } = await openApp(host.env);
    quit();
    await expect.poll(() => seen.exitCode).toBe(0);
    expect(await host.call('GET /api/terminals', {})).toMatchObject([{ exit: null }]);
  });

  it('offers to take over when the host goes away', async () => {
    const host = await served();
    const { question, seen } = await openApp(host.env);
    await host.kill('SIGKILL');
    (await question(0)).answer('Run the Host in This App');
    await expect.poll(() => readHostRecord(host.home)?.pid).toBe(process.pid);
    await expect.poll(() => seen.urls.slice(1).at(-1)).toContain(`${readHostRecord(host.home)?.url}/#code=`);
  });

  it('withdraws that question and follows a host that comes back', async () => {
    const host = await served();
    const { question, seen } = await openApp(host.env);
    await host.kill();
    const { withdrawn } = await question(0);
    const next = await serveHost({ scratch: host.scratch });
    onTestFinished(() => next.kill());
    await expect.poll(withdrawn).toBe(true);
    await expect.poll(() => seen.urls.slice(1).at(-1)).toContain(`${next.url}/#code=`);
  });
});

describe('what needs the human', () => {
  const crash = (name: string) => ({ name, profile: 'shell', command: ['sh', '-c', 'kill -9 $$'] });

  it('is notified once, marks the tray, leads to its agent, and goes with its cause', async () => {
    const { call, seen } = await openApp();
    const { instance_id } = await call('POST /api/terminals', crash('ann'));
    await expect.poll(() => seen.notifications).toMatchObject([{ title: 'ann', body: 'Crashed' }]);
    expect(seen.tray.image).toContain('tray-attention');
    expect(existsSync(seen.tray.image)).toBe(true);
    seen.notifications[0]!.emit('click');
    expect(seen.commands).toEqual([{ type: 'show-agent', instanceId: instance_id }]);

    await call('POST /api/terminals', crash('bob'));
    await expect.poll(() => seen.badge).toBe(2);
    await call('DELETE /api/terminals/:agent', { agent: 'ann' });
    await expect.poll(() => seen.badge).toBe(1);
    expect(seen.notifications).toMatchObject([
      { title: 'ann', closed: true },
      { title: 'bob', closed: false },
    ]);
  });

  it('leads to Approvals when it is a request', async () => {
    const { call, seen, url } = await openApp();
    const { token } = await call('POST /api/agents', { name: 'ann' });
    await connect({ url, token })('POST /api/questions', { question: 'May I deploy?' });
    await expect
      .poll(() => seen.notifications)
      .toMatchObject([{ title: 'ann', body: 'Asks for your permission' }]);
    expect(seen.badge).toBe(1);
    seen.notifications[0]!.emit('click');
    expect(seen.commands).toEqual([{ type: 'show-view', view: 'approvals' }]);
  });

  it('is not notified while the console has the focus', async () => {
    const { call, seen } = await openApp();
    seen.focused = true;
    await call('POST /api/terminals', crash('ann'));
    await expect.poll(() => seen.badge).toBe(1);
    expect(seen.notifications).toEqual([]);
  });
});

describe('the shell', () => {
  it('changes language with the setting', async () => {
    const { call, seen } = await openApp();
    expect(seen.tray.menu.at(-1).label).toBe('Quit');
    for (const [value, edit, quit] of [
      ['zh-CN', '编辑', '退出'],
      ['zh-TW', '編輯', '結束'],
      ['ko', '편집', '종료'],
    ]) {
      await call('PUT /api/settings/:key', { key: 'language', value: value! });
      await expect.poll(() => seen.tray.menu.at(-1).label).toBe(quit);
      expect(seen.menu.map(({ label }) => label)).toContain(edit);
    }
  });

  it('hands a sign-in code to the console’s top frame alone', async () => {
    const { invoke, url, call } = await openApp();
    const code = (await invoke('sconsole:fresh-code', { url: `${url}/`, parent: null })) as string;
    expect(await call('POST /api/sessions', { code })).toHaveProperty('token');
    for (const frame of [
      { url: `${url}0/`, parent: null },
      { url: `${url}/`, parent: {} },
    ]) {
      await expect(invoke('sconsole:fresh-code', frame)).rejects.toThrow('Only the console');
    }
  });
});
