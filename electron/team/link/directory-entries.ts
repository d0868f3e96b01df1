import { directoryItem, linkLimits, listedParty, type Listing } from '#shared/contracts/team-link.ts';
import type { Directory } from '../../hub/identity/directory.ts';
import type { Machine, Party } from '../../hub/identity/party.ts';
import type { TeamEntry, TeamParty } from '../../hub/relay/team-directory.ts';
import { readable } from './team-view.ts';

/** Several times the largest team that is planned for. */
const mostParties = 5000;

/** What this machine tells the team of itself. */
export function localListing(directory: Directory): Listing {
  const parties = [directory.human, ...directory.agents().filter(({ machine }) => machine.local)].map(
    (party) => ({
      id: party.id,
      kind: party.kind,
      name: party.name,
      project: party.project,
      model_name: party.modelName,
      registered_at: party.registeredAt,
    }),
  );
  return {
    parties: readable(listedParty, parties.slice(0, linkLimits.partiesPerMachine)),
    coordinator_id: directory.machine.coordinatorId,
  };
}

/** The team hub's directory, less whatever cannot be read or is listed twice. */
export function readEntries(items: unknown[], admits: (partyId: number) => boolean): TeamEntry[] {
  const seen = new Set<number>();
  const fresh = (id: number): boolean =>
    !seen.has(id) && seen.size < mostParties && admits(id) && Boolean(seen.add(id));
  return readable(directoryItem, items).flatMap(({ coordinator_id, parties, ...machine }) => {
    if (seen.size >= mostParties) return [];
    const listed = readable(listedParty, parties)
      .filter(({ id }) => fresh(id))
      .map(({ model_name, registered_at, ...party }) => ({
        ...party,
        modelName: model_name,
        registeredAt: registered_at,
      }));
    const coordinatorId = listed.find(({ id }) => id === coordinator_id)?.id ?? null;
    return listed.length > 0 ? [{ ...machine, parties: listed, coordinatorId }] : [];
  });
}

/** The other machines as this host has them stored. */
export function storedEntries(directory: Directory): TeamEntry[] {
  const byMachine = new Map<Machine, Party[]>();
  for (const party of directory.active()) {
    if (!party.machine.local) byMachine.set(party.machine, [...(byMachine.get(party.machine) ?? []), party]);
  }
  return [...byMachine].map(([{ id, name, owner, coordinatorId }, parties]) => ({
    id,
    name,
    owner: { id: owner.teamId, name: owner.name },
    coordinatorId,
    parties: parties as TeamParty[],
  }));
}
