import { distance } from 'fastest-levenshtein';
import { SconsoleError } from '#shared/errors.ts';
import type { Directory } from './directory.ts';
import { nameKey, type Party } from './party.ts';

/**
 * Finds the party that an id, an address or a bare name means to someone on this machine. A bare name
 * means the owner's own agent, else the only agent so named.
 */
export function resolveParty(directory: Directory, ref: number | string): Party {
  const candidates = candidatesFor(directory, String(ref));
  const [party] = candidates;
  if (!party) throw unknownParty(directory, String(ref));
  if (candidates.length > 1) {
    const listed = candidates.map(({ address, id, machine }) => `${address} (${id}, on ${machine.name})`);
    throw new SconsoleError('ambiguous_agent', `"${ref}" could mean ${listed.join(' or ')}.`);
  }
  return party;
}

/** For what an owner does to their own agents: start, stop, rename, ring. */
export function resolveLocalAgent(directory: Directory, ref: number | string): Party {
  const party = resolveParty(directory, ref);
  if (party.kind === 'agent' && party.machine.local) return party;
  throw new SconsoleError('unknown_agent', `${party.address} is not an agent on this machine.`, {
    remedy: 'Run `sconsole agent list` to see those that are.',
  });
}

function candidatesFor(directory: Directory, ref: string): Party[] {
  if (/^\d+$/.test(ref)) {
    const party = directory.find(Number(ref));
    return party && !party.retired && party.kind !== 'bot' ? [party] : [];
  }
  const named = directory.named(ref);
  // An owner has a mailbox on each of their machines, and any of them reaches the same person.
  if (named[0]?.kind === 'human') return preferring(named, (party) => party.machine.local).slice(0, 1);
  return preferring(named, (party) => party.machine.owner.id === directory.machine.owner.id);
}

function preferring(parties: Party[], preferred: (party: Party) => boolean): Party[] {
  return parties.some(preferred) ? parties.filter(preferred) : parties;
}

function unknownParty(directory: Directory, ref: string): SconsoleError {
  const [name = '', owner] = nameKey(ref).split('@');
  const wanted = name || owner || '';
  const near = directory
    .active()
    .filter((party) => party.kind !== 'bot')
    .map((party) => ({ party, apart: distance(wanted, nameKey(party.name)) }))
    .filter(
      ({ party, apart }) => apart <= Math.max(2, wanted.length / 3) || nameKey(party.name).includes(wanted),
    )
    .sort((a, b) => a.apart - b.apart)
    .slice(0, 3)
    .map(({ party }) => party.address);
  const hint = near.length > 0 ? ` Did you mean ${near.join(' or ')}?` : '';
  return new SconsoleError('unknown_agent', `There is no agent "${ref}".${hint}`);
}
