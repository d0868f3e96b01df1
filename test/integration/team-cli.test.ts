import { expect, test } from 'vitest';
import { runCli, runJson } from './cli-rig/run-cli.ts';
import { host } from './team-rig/hosts.ts';

test('two owners open, join, mail, revoke and leave from the command line', async () => {
  const [ada, bob] = await Promise.all([host({ owner: 'ada' }), host({ owner: 'robert' })]);
  const api = await ada.call('POST /api/agents', { name: 'api' });
  const web = await bob.call('POST /api/agents', { name: 'web' });
  const asWeb = { env: { SCONSOLE_SERVER: bob.url, SCONSOLE_TOKEN: web.token } };

  expect((await runCli(['team', 'invite', 'bob'], ada)).stderr).toContain('sconsole team open');
  const opened = await runJson(['team', 'open', '--listen', '127.0.0.1', '--port', '0'], ada);
  expect(opened).toMatchObject({
    role: 'hub',
    link: 'online',
    addresses: [expect.stringMatching(/^127\.0\.0\.1:/)],
  });

  const { invite } = await runJson(['team', 'invite', 'bob'], ada);
  const joined = await runCli(['team', 'join', invite.slice(0, 40), invite.slice(40)], bob);
  expect(joined.stdout).toContain('Joined as bob.');
  expect((await runCli(['team', 'addresses', ...opened.addresses], bob)).stdout).toMatch(
    new RegExp(`\\(set by you\\)\nIn use +${opened.addresses[0]}\n`),
  );
  expect(await runJson(['team', 'addresses', '--auto'], bob)).toMatchObject({ addresses_fixed: false });
  expect((await runCli(['discover'], asWeb)).stdout).toContain('api@ada');
  await runJson(['send', 'api@ada', 'I am taking migration 42.'], asWeb);
  await expect.poll(async () => (await ada.as(api.token)('GET /api/inbox/count', {})).unread).toBe(1);

  const { id } = await runJson(['team', 'invite', 'cy', '--hours', '1'], ada);
  expect((await runCli(['team', 'invitations'], ada)).stdout).toContain(id);
  await runJson(['team', 'revoke', id], ada);
  expect(await runJson(['team', 'invitations'], ada)).toEqual([]);

  const machines = await runJson(['team', 'machines'], ada);
  expect(machines).toMatchObject([{ owner: 'ada' }, { owner: 'bob', online: true }]);
  await runJson(['team', 'revoke', machines[1].id], ada);
  await expect.poll(async () => (await runCli(['team', 'status'], bob)).stdout).toContain('was revoked');
  expect(await runJson(['team', 'leave'], bob)).toMatchObject({ role: 'none', machines: [] });
});
