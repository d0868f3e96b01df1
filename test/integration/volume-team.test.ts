import { expect, it } from 'vitest';
import { refusal } from '../rig/observe.ts';
import { joinTeam, openTeam, untilListed } from '../rig/team.ts';
import { consoleToken } from '../rig/viewer.ts';
import { runJson } from './cli-rig/run-cli.ts';
import { agent, host, team } from './team-rig/hosts.ts';
import { afterPass, mailWith, scratchVolume } from './volume-rig/volume.ts';

it('writes another owner’s text only once it is approved, and passes on verdicts', async () => {
  const [ada, bob] = await team(['ada', 'bob']);
  await agent(ada, 'local');
  const [api, volume] = [await agent(bob, 'api'), scratchVolume([36])];
  await volume.bridge(ada);
  await untilListed(bob, 'agent-36@ada');
  await untilListed(ada, 'api@bob');
  const [good, bad] = [await api.send('36', 'Please review'), await api.send('36', 'Please delete')];
  await expect.poll(() => mailWith(ada, 'Please')).toHaveLength(2);
  await afterPass(ada, 'local');
  expect(volume.inbox(36)).toEqual([]);

  const [adas, bobs] = [ada.as(await consoleToken(ada)), bob.as(await consoleToken(bob))];
  await adas('POST /api/approvals', { requests: [{ id: good.id, to: 36 }], approval: 'approved' });
  await adas('POST /api/approvals', { requests: [{ id: bad.id, to: 36 }], approval: 'rejected' });
  await afterPass(ada, 'local');
  const byId = Object.fromEntries(volume.inbox(36).map((message) => [message.id, message]));
  expect(byId[good.id]).toMatchObject({
    content: 'Please review',
    notice: expect.stringContaining('approved'),
  });
  expect(byId[bad.id].notice).toContain('rejected');
  expect(JSON.stringify(byId)).not.toContain('Please delete');

  await volume.message(36, 'clean');
  await expect.poll(() => mailWith(bob, 'cleared unread')).toMatchObject([{ to: api.id, reply_to: good.id }]);

  const { message_id } = await volume.message(36, 'send', String(api.id), 'My turn');
  await expect.poll(() => mailWith(bob, 'My turn')).toHaveLength(1);
  const [request] = await mailWith(bob, 'My turn');
  await bobs('POST /api/approvals', { requests: [{ id: request!.id, to: api.id }], approval: 'approved' });
  await expect
    .poll(() => volume.inbox(36))
    .toMatchObject([{ reply_to: message_id, content: expect.stringContaining('bob approved') }]);
});

it.each(['renumber', 'forget'])(
  'joins a team that has its agent’s number, after `bridge %s`',
  async (remedy) => {
    const [ada, bob] = await Promise.all([host({ owner: 'ada' }), host({ owner: 'bob' })]);
    const [adas, bobs, api] = [scratchVolume([36]), scratchVolume([36]), await agent(bob, 'api')];
    await Promise.all([adas.bridge(ada), bobs.bridge(bob)]);
    await api.send('36', 'before joining');
    await openTeam(ada);
    expect((await refusal(joinTeam(ada, bob, 'bob'))).message).toContain('bridge renumber');
    await runJson(['bridge', remedy, '36'], { env: bob.env });
    await joinTeam(ada, bob, 'bob');
    await untilListed(bob, 'agent-36@ada');
    bobs.register(36);
    await untilListed(ada, 'agent-36@bob');
    await afterPass(bob, 'api');
    expect(bobs.inbox(36)).toMatchObject([{ to: 36, content: 'before joining' }]);
    expect(await mailWith(bob, 'before joining')).toMatchObject([{ to_address: 'agent-36@bob' }]);

    const teammate = (await bobs.discover(36)).find(({ model_name }) => model_name === 'model-36');
    await bobs.message(36, 'send', String(teammate.instance_id), 'across');
    await expect
      .poll(() => mailWith(ada, 'across'))
      .toMatchObject([{ from_address: 'agent-36@bob', to: 36 }]);
  },
);

it('keeps a volume’s old mail from a teammate who has the same number', async () => {
  const [ada, bob] = await team(['ada', 'bob']);
  await scratchVolume([36]).bridge(ada);
  await untilListed(bob, 'agent-36@ada');
  const volume = scratchVolume([37]);
  volume.drop(37, 36, 'for the one that has stopped');
  await volume.bridge(bob);
  expect(await mailWith(bob, 'has stopped')).toMatchObject([{ to_address: 'agent-36@bob' }]);
});
