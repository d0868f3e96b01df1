import type { TeamMachine } from '#shared/contracts/parcels.ts';
import { linkLimits, type LinkDecoded, type LinkOutput } from '#shared/contracts/team-link.ts';
import { fitBatch } from '../batch.ts';
import { WakeFlag } from '../wake-flag.ts';
import { authenticate, scopeOf, writeAs, type Member } from './members.ts';
import { heardLately, markHeard } from './online.ts';
import { digestsView, type ViewName } from './stamps.ts';
import type { TeamDatabase } from './tables.ts';
import { readAtOnce, type TeamChange, type TeamHub } from './team-hub.ts';
import { digestItems, directoryItems, presenceItems } from './views.ts';

type Request = LinkDecoded<'POST /team/fetch'>;
type News = LinkOutput<'POST /team/fetch'>;

export async function fetchNews(
  hub: TeamHub,
  member: Member,
  { confirm, stamps, wait }: Request,
  signal: AbortSignal,
): Promise<News> {
  if (confirm.length > 0 || !heardLately(member))
    await writeAs(hub, member, (change, current) => checkIn(change, current, confirm), scopeOf(member));
  const flag = new WakeFlag();
  const unsubscribe = hub.wakeups.subscribe(member.machine.id, () => flag.raise());
  const deadline = performance.now() + (wait ? linkLimits.waitMs : 0);
  try {
    for (;;) {
      const news = await readAtOnce(hub, (db) => readNews(db, member.credentialHash, stamps));
      const left = deadline - performance.now();
      if (left <= 0 || news.parcels.length > 0 || news.directory || news.presence || news.digests)
        return news;
      await flag.rest(left, signal);
      if (signal.aborted) return news;
    }
  } finally {
    unsubscribe();
  }
}

async function checkIn(change: TeamChange, member: Member, confirmed: number[]): Promise<void> {
  if (!heardLately(member)) await markHeard(change, member);
  if (confirmed.length === 0) return;
  // By id and not up to a mark: where several processes write, ids can commit out of order.
  await change.db
    .deleteFrom('parcels')
    .where('to_machine', '=', member.machine.id)
    .where('id', 'in', confirmed)
    .execute();
}

async function readNews(db: TeamDatabase, credentialHash: string, held: Request['stamps']): Promise<News> {
  const { machine } = await authenticate(db, credentialHash);
  const digests = digestsView(machine.owner.id);
  const parcels = await readParcels(db, machine);
  const stamps = await db
    .selectFrom('stamps')
    .selectAll()
    .where('view', 'in', ['directory', 'presence', digests])
    .execute();
  const ifChanged = async (
    name: ViewName,
    known: string | undefined,
    items: () => Promise<unknown[]>,
  ): Promise<News['directory']> => {
    const stamp = stamps.find(({ view }) => view === name)?.stamp ?? '';
    return stamp === known ? undefined : { stamp, items: await items() };
  };
  return {
    ...parcels,
    directory: await ifChanged('directory', held.directory, () => directoryItems(db)),
    presence: await ifChanged('presence', held.presence, () => presenceItems(db)),
    digests: await ifChanged(digests, held.digests, () => digestItems(db, machine)),
  };
}

async function readParcels(db: TeamDatabase, machine: TeamMachine): Promise<Pick<News, 'parcels' | 'more'>> {
  const waiting = await db
    .selectFrom('parcels')
    .select(['id', 'bytes'])
    .where('to_machine', '=', machine.id)
    .orderBy('id')
    .limit(linkLimits.batchParcels + 1)
    .execute();
  const ids = fitBatch(waiting).map(({ id }) => id);
  if (ids.length === 0) return { parcels: [], more: false };
  const rows = await db
    .selectFrom('parcels')
    .select(['id', 'sender', 'parcel'])
    .where('id', 'in', ids)
    .orderBy('id')
    .execute();
  return {
    parcels: rows.map(({ id, sender, parcel }) => ({
      id,
      from: JSON.parse(sender),
      parcel: JSON.parse(parcel),
    })),
    more: waiting.length > ids.length,
  };
}
