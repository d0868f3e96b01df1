import type { TeamMachine } from '#shared/contracts/parcels.ts';
import { linkLimits, type Listing } from '#shared/contracts/team-link.ts';
import type { TeamDatabase } from './tables.ts';

/** Keeps an answer within what a host accepts, however many machines an owner has. */
const mostDigestBytes = 3 * linkLimits.digestBytes;

export async function directoryItems(db: TeamDatabase): Promise<unknown[]> {
  const rows = await db
    .selectFrom('publications')
    .innerJoin('machines', 'machines.id', 'machine_id')
    .innerJoin('owners', 'owners.id', 'owner_id')
    .select(['machine_id', 'machines.name', 'owner_id', 'owners.name as owner_name', 'json'])
    .where('part', '=', 'listing')
    .execute();
  return rows.map((row) => ({
    ...(JSON.parse(row.json) as Listing),
    id: row.machine_id,
    name: row.name,
    owner: { id: row.owner_id, name: row.owner_name },
  }));
}

export async function presenceItems(db: TeamDatabase): Promise<unknown[]> {
  const rows = await db
    .selectFrom('publications')
    .innerJoin('machines', 'machines.id', 'machine_id')
    .select(['id', 'json'])
    .where('part', '=', 'presence')
    .where('heard_at', 'is not', null)
    .execute();
  return rows.map(({ id, json }) => ({ id, agents: JSON.parse(json) }));
}

export async function digestItems(db: TeamDatabase, reader: TeamMachine): Promise<unknown[]> {
  const rows = await db
    .selectFrom('publications')
    .innerJoin('machines', 'machines.id', 'machine_id')
    .select(['id', 'json'])
    .where('part', '=', 'digest')
    .where('owner_id', '=', reader.owner.id)
    .where('id', '!=', reader.id)
    .execute();
  let total = 0;
  return rows
    .sort((a, b) => a.json.length - b.json.length)
    .filter(({ json }) => (total += Buffer.byteLength(json)) <= mostDigestBytes)
    .map(({ id, json }) => ({ id, digest: JSON.parse(json) }));
}
