import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { settingsSchema } from '#shared/settings.ts';
import { hashSecret, newSecret } from '../../../electron/hub/identity/tokens.ts';
import { proofOf } from '../../../electron/team/invitation.ts';
import { LinkClient } from '../../../electron/team/link/client.ts';
import { admitFounder } from '../../../electron/team/team-hub/admit.ts';
import { Hosting } from '../../../electron/team/team-hub/hosting.ts';
import { sweep } from '../../../electron/team/team-hub/online.ts';
import { mostWaiting } from '../../../electron/team/team-hub/relay.ts';
import { write } from '../../../electron/team/team-hub/team-hub.ts';
import { mailParcel } from '../../rig/mock-team-hub.ts';
import { scratchFolder } from '../../rig/served-host.ts';
import { databaseEnvironment } from '../../rig/team-database.ts';

/** A real team hub, whose members are bare clients: the first runs it, and each has one party, numbered from 1. */
async function teamHub(...owners: string[]) {
  const folder = scratchFolder();
  const env = await databaseEnvironment(folder);
  const hosting = new Hosting(folder, () => settingsSchema.parse({}), pino({ enabled: false }), env);
  const { hub, target } = await hosting.open({ listen: '127.0.0.1', port: 0 });
  onTestFinished(() => hosting.close().then(() => rmSync(folder, { recursive: true })));
  const clientOf = (secret: string) => {
    const client = new LinkClient(target, secret);
    onTestFinished(() => client.close());
    return client;
  };
  const machines = owners.map((owner, index) => {
    const [id, credential] = [randomUUID(), newSecret()];
    const client = clientOf(credential);
    const party = {
      id: index + 1,
      kind: 'human' as const,
      name: owner,
      project: 'default',
      model_name: '',
      registered_at: 0,
    };
    return {
      id,
      owner,
      client,
      applicant: {
        machine: { id, name: 'box' },
        listing: { parties: [party], coordinator_id: null },
        credential_hash: hashSecret(credential),
      },
      relay: async (to: { id: string }, parcels: unknown[], first = 1) =>
        (
          await client.call('POST /team/relay', {
            parcels: parcels.map((parcel, at) => ({ seq: first + at, to: to.id, parcel })),
          })
        ).outcomes,
      fetch: (confirm: number[] = []) =>
        client.call('POST /team/fetch', { confirm, stamps: {}, wait: false }),
    };
  });
  const join = async (owner: string, applicant: (typeof machines)[0]['applicant'], earlier?: string) => {
    const { secret } = await machines[0]!.client.call('POST /team/invite', { owner });
    const proofs = earlier ? [proofOf(earlier, hashSecret(secret))] : [];
    return clientOf(secret).call('POST /team/join', { ...applicant, proofs });
  };
  await write(hub, (change) => admitFounder(change, machines[0]!.applicant, owners[0]!));
  for (const { owner, applicant } of machines.slice(1)) await join(owner, applicant);
  const [ada, bob, third] = machines;
  return { hub, join, ada: ada!, bob: bob!, third: third! };
}

test('a batch that is sent again is kept once, even after its recipient has confirmed it', async () => {
  const { ada, bob } = await teamHub('ada', 'bob');
  const batch = [mailParcel(1, 2), mailParcel(1, 2)];
  await ada.relay(bob, batch.slice(0, 1));
  expect(await ada.relay(bob, batch)).toEqual(['accepted', 'accepted']);
  const { parcels } = await bob.fetch();
  expect(parcels.map(({ parcel }) => parcel)).toEqual(batch);
  await bob.fetch(parcels.map(({ id }) => id));
  await ada.relay(bob, batch);
  expect((await bob.fetch()).parcels).toEqual([]);
});

test('a parcel stays until its own recipient confirms that very one', async () => {
  const { ada, bob } = await teamHub('ada', 'bob');
  await ada.relay(bob, [mailParcel(1, 2), mailParcel(1, 2)]);
  const [first, second] = (await bob.fetch()).parcels;
  await ada.fetch([first!.id]);
  expect((await bob.fetch([second!.id])).parcels).toEqual([first]);
});

test('the team hub names the sender, and refuses a forged or unreadable parcel alone', async () => {
  const { ada, bob } = await teamHub('ada', 'bob');
  const decision = { type: 'decision', id: 'msg_1_a', to: 1, approval: 'approved', note: null };
  expect(await bob.relay(ada, [mailParcel(1, 1), decision, 'junk', mailParcel(2, 1)])).toEqual([
    'invalid',
    'invalid',
    'invalid',
    'accepted',
  ]);
  expect((await ada.fetch()).parcels).toMatchObject([{ from: { id: bob.id, owner: { name: 'bob' } } }]);
  expect(await bob.relay({ id: randomUUID() }, [mailParcel(2, 9)])).toEqual(['machine_gone']);
});

test('a machine cannot publish another’s party', async () => {
  const { ada, bob } = await teamHub('ada', 'bob');
  expect(await bob.client.call('POST /team/publish', { listing: ada.applicant.listing })).toEqual({
    clashes: [1],
  });
  expect((await ada.fetch()).directory!.items).toContainEqual(
    expect.objectContaining({ id: bob.id, parties: [] }),
  );
});

test('a digest goes only to its owner’s other machines, and presence leaves the directory alone', async () => {
  const { ada, bob, third } = await teamHub('ada', 'bob', 'bob');
  const before = await ada.fetch();
  await bob.fetch();
  const digest = { attention: [], requests: [], more: 7 };
  await bob.client.call('POST /team/publish', {
    digest,
    listing: bob.applicant.listing,
    presence: [{ id: 2, state: 'working', ringable: true }],
  });
  const after = await ada.fetch();
  expect(after.directory!.stamp).toBe(before.directory!.stamp);
  expect(after.presence!.stamp).not.toBe(before.presence!.stamp);
  expect(after.digests!.items).toEqual([]);
  expect((await third.fetch()).digests!.items).toEqual([{ id: bob.id, digest }]);
});

test('a silent machine is offline well within 90 seconds, but not between two fetches', async () => {
  const { hub, ada, bob } = await teamHub('ada', 'bob');
  const onlineAfter = async (ms: number) => {
    await bob.fetch();
    await write(hub, (change) => sweep(change, Date.now() + ms));
    return (await ada.fetch()).presence!.items.some((item: any) => item.id === bob.id);
  };
  expect(await onlineAfter(30_000)).toBe(true);
  expect(await onlineAfter(75_000)).toBe(false);
});

test('what waits for a silent machine is bounded, and others still get theirs', async () => {
  const { ada, bob, third } = await teamHub('ada', 'bob', 'cy');
  for (let seq = 1; seq <= mostWaiting.parcels; seq += 200)
    await ada.relay(
      bob,
      Array.from({ length: 200 }, () => mailParcel(1, 2)),
      seq,
    );
  const late = [mailParcel(1, 2)];
  expect(await ada.relay(bob, late, 9000)).toEqual(['full']);
  expect(await ada.relay(third, [mailParcel(1, 3)], 9001)).toEqual(['accepted']);
  await bob.fetch((await bob.fetch()).parcels.map(({ id }) => id));
  expect(await ada.relay(bob, late, 9000)).toEqual(['accepted']);
});

test('mail that waited for a machine that leaves is bounced', async () => {
  const { ada, bob } = await teamHub('ada', 'bob');
  const mail = mailParcel(1, 2);
  await ada.relay(bob, [mail]);
  await bob.client.call('POST /team/leave', {});
  expect((await ada.fetch()).parcels).toMatchObject([
    { from: { id: bob.id }, parcel: { type: 'refusal', id: mail.id, code: 'machine_gone' } },
  ]);
});

test('a listed machine joins again only with proof of its old credential, which then ends', async () => {
  const { join, bob } = await teamHub('ada', 'bob');
  const again = { ...bob.applicant, credential_hash: hashSecret(newSecret()) };
  await expect(join('bob', again, again.credential_hash)).rejects.toMatchObject({ code: 'team_clash' });
  await join('bob', again, bob.applicant.credential_hash);
  await expect(bob.fetch()).rejects.toMatchObject({ code: 'machine_revoked' });
});
