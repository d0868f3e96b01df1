import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { untilListed } from '../rig/team.ts';
import { withDatabase } from './backup-rig/backups.ts';
import { mailWith } from './volume-rig/volume.ts';
import { sizesUnder, upload } from './files-rig.ts';
import { agent, host, team } from './team-rig/hosts.ts';

test('old mail stays until the owner sets a retention, and then goes with the files that it alone held', async () => {
  const [ada, laptop] = await team(['ada', 'ada']);
  const [api, web] = [await agent(ada, 'api'), await agent(laptop, 'web')];
  await untilListed(laptop, 'api@ada');
  for (const [served, sender] of [
    [ada, api],
    [laptop, web],
  ] as const) {
    await upload({ url: served.url, token: sender.token }, sender.id, 'old.txt', `from ${sender.id}`);
    const attachments = [{ workspace: sender.id, name: 'old.txt' }];
    await sender.call('POST /api/messages', { to: 'api', content: 'old handled', attachments });
  }
  const store = join(ada.home, 'file_store');
  const attached = () => ['attached', 'received'].map((part) => sizesUnder(store, part).length);
  await expect
    .poll(async () => [await api.inbox(), attached()].map(String))
    .toEqual(['old handled,old handled', '1,1']);
  for (const { id } of await mailWith(ada, 'old')) await api.call('POST /api/messages/:id/ack', { id });
  await api.send('api', 'old unread');
  await ada.kill();
  withDatabase(join(ada.home, 'hub.db'), (db) =>
    db.exec('update deliveries set arrived_at = 1, handled_at = handled_at / 2'),
  );
  for (const path of readdirSync(store, { recursive: true, encoding: 'utf8' }))
    utimesSync(join(store, path), 1, 1);

  const later = await host({ scratch: ada.scratch });
  expect(await mailWith(later, 'old')).toHaveLength(3);
  await later.call('PUT /api/settings/:key', { key: 'mail.retentionDays', value: 30 });
  await expect.poll(attached).toEqual([0, 0]);
  expect(await mailWith(later, 'old')).toMatchObject([{ content: 'old unread' }]);
  expect(sizesUnder(ada.home, 'agent_upload')).toHaveLength(1);
});
