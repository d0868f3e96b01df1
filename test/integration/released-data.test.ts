import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../electron/host/version.ts';
import { scratchFolder } from '../rig/served-host.ts';
import { teamOf } from '../rig/team.ts';
import { consoleToken } from '../rig/viewer.ts';
import { runCli } from './cli-rig/run-cli.ts';
import { filePath, get } from './files-rig.ts';
import { host, untilLink } from './team-rig/hosts.ts';
import { bridgeOf } from './volume-rig/volume.ts';

const fixtures = join(import.meta.dirname, '../../fixtures/data-folders');
const releases = readdirSync(fixtures).filter((name) => name !== 'README.md');
const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

/** `hubAddresses` stand in for the ports of the day on which the folder was written. */
function open(release: string, owner: string, hubAddresses?: string[]) {
  const scratch = scratchFolder();
  cpSync(join(fixtures, release, owner), join(scratch, 'data'), { recursive: true });
  const membership = join(scratch, 'data/team/membership.json');
  if (hubAddresses)
    writeFileSync(membership, JSON.stringify({ ...readJson(membership), addresses: hubAddresses }));
  return host({ scratch });
}

test('this version has its data folder', () => {
  expect(releases).toContain(version);
});

test.each(releases)('the data folders of %s open whole, and their team works on', async (release) => {
  const { agents, answers } = readJson(join(fixtures, release, 'expected.json'));
  const ada = await open(release, 'ada');
  await untilLink(ada, 'online');
  const [api, web] = [ada.as(agents.api.token), ada.as(agents.web.token)];
  const callers: Record<string, any> = { api, web, console: ada.as(await consoleToken(ada)) };
  for (const { as, route, input, answer } of answers)
    expect(await callers[as](route, input), route).toMatchObject(answer);

  const text = async (path: string) => (await get({ url: ada.url, token: ada.ownerKey }, path)).text();
  const plan = filePath(agents.api.id, 'plan.md');
  const [shared] = await api('GET /api/team/files', {});
  expect(await Promise.all([plan, `${plan}?version=1`, `/api/team/files/${shared!.id}`].map(text))).toEqual([
    'Second plan\n',
    'First plan\n',
    'Second plan\n',
  ]);
  const { stdout } = await runCli(['export'], { env: ada.env });
  const records = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const of = (kind: string) => records.filter(({ record }) => record === kind);
  const attached = of('message').flatMap(({ id, attachments }) =>
    attachments.map(({ name }: any) => text(`/api/messages/${id}/attachments/${name}`)),
  );
  expect(await Promise.all(attached)).toEqual(['First plan\n', 'create table orders (id);\n']);
  expect(of('message').filter(({ from_address }) => from_address === 'db@bob')).toMatchObject([
    { approval: 'approved', verdict: { by: 'ada', note: 'We spoke.' } },
    { approval: 'rejected' },
    { approval: 'pending', verdict: null },
  ]);
  expect(of('task').map(({ status }) => status)).toEqual(['done', 'in-progress', 'waiting']);
  expect(of('file').map((file) => file.version)).toEqual([1, 2]);
  expect(of('post').map(({ subject }) => subject)).toContain('A private project');

  expect((await ada.call('GET /api/settings', {})).theme).toBe('dark');
  expect(await bridgeOf(ada)).toMatchObject({ kind: 'volume', agents: [{ known_as: '7' }] });
  expect((await api('POST /api/counters/:counter/next', { counter: 'migration' })).value).toBe(42);
  const again = await api('POST /api/messages', { to: 'web', content: 'Sent once.', key: 'once' });
  expect(of('message').map(({ id }) => id)).toContain(again.id);
  expect(await ada.call('POST /api/terminals/:agent/restart', { agent: 'tool' })).toMatchObject({
    name: 'tool',
  });

  const db = (await open(release, 'bob', (await teamOf(ada)).addresses)).as(agents.db.token);
  const contents = async (call: typeof db) =>
    (await call('GET /api/inbox', {})).messages.map(({ content }) => content);
  await expect.poll(() => contents(db)).toContain('For when you are back.');
  await db('POST /api/messages', { to: '@ada', content: 'Back again.' });
  await expect
    .poll(async () => (await ada.call('GET /api/search', { text: 'again' })).messages)
    .toHaveLength(1);
  expect((await db('GET /api/board', {})).tasks).toHaveLength(3);
});
