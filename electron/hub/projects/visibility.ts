import type { Approval } from '#shared/contracts/mail.ts';
import type { Hub } from '../hub.ts';
import type { Party } from '../identity/party.ts';
import type { Person, Source } from './ledger/records.ts';

export interface Sight {
  approval: Approval;
  withheld: boolean;
}

const plain: Sight = { approval: 'none', withheld: false };
/** Keeps a query well below SQLite's limit on parameters. */
const idsPerQuery = 500;

/** The id by which this hub knows an author's owner, unless that is its own. */
export function foreignOwnerOf({ directory }: Hub, { id, owner }: Person): string | undefined {
  const own = directory.machine.owner;
  if (!owner || owner.id === own.id || owner.id === own.teamId) return undefined;
  // What was written before its owner joined the team bears an id that the team does not know.
  const known = directory.findOwner(owner.id) ?? directory.find(id)?.machine.owner ?? owner;
  return known.id === own.id ? undefined : known.id;
}

/**
 * The one rule for the text of posts and tasks. Humans see all. To an agent, another owner's text is pending
 * unless trusted or approved, and withheld under `hold` or `block` or once rejected.
 *
 * It looks up the verdicts on `sources`, and gives a function that answers for any of them. Call it outside a write.
 */
export async function sightOf(
  hub: Hub,
  reader: Party,
  sources: Source[],
): Promise<(source: Source) => Sight> {
  if (reader.kind === 'human') return () => plain;
  const foreign = sources.flatMap(({ postId, author }) =>
    postId && foreignOwnerOf(hub, author) ? postId : [],
  );
  const verdicts = await verdictsFor(hub, reader, [...new Set(foreign)]);
  return ({ postId, author }) => {
    const owner = foreignOwnerOf(hub, author);
    if (!owner) return plain;
    const trusted = hub.policies.of(owner).policy === 'trust';
    const verdict = verdicts.get(postId ?? '') ?? {
      approval: trusted ? 'approved' : 'pending',
      withheld: false,
    };
    const { approval } = verdict;
    const held = approval === 'pending' && (verdict.withheld || hub.policies.withholds(owner));
    return { approval, withheld: held || approval === 'rejected' };
  };
}

/** The reader's own delivery decides. Without one, what its human said of a fellow agent's does: a no before a yes. */
async function verdictsFor(hub: Hub, reader: Party, postIds: string[]): Promise<Map<string, Sight>> {
  const verdicts = new Map<string, Sight>();
  for (let start = 0; start < postIds.length; start += idsPerQuery) {
    const rows = await hub.store.db
      .selectFrom('messages')
      .innerJoin('deliveries', 'deliveries.message_seq', 'messages.seq')
      .select(['messages.id', 'recipient_id', 'approval', 'withheld', 'verdict_by_trust'])
      .where('messages.id', 'in', postIds.slice(start, start + idsPerQuery))
      .where('kind', '=', 'post')
      .execute();
    const weakestFirst = [
      ...rows.filter(({ approval, verdict_by_trust }) => approval === 'approved' && !verdict_by_trust),
      ...rows.filter(({ approval }) => approval === 'rejected'),
      ...rows.filter(({ recipient_id }) => recipient_id === reader.id),
    ];
    for (const { id, approval, withheld } of weakestFirst)
      verdicts.set(id, { approval, withheld: withheld === 1 });
  }
  return verdicts;
}
