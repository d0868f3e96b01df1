import type { Selectable } from 'kysely';
import type { MessageKind } from '#shared/contracts/mail.ts';
import type { Hub } from '../hub.ts';
import type { Party } from '../identity/party.ts';
import type { Tables } from '../storage/tables.ts';

/** Where a delivery stands with its recipient's human. */
export type Standing = Pick<
  Selectable<Tables['deliveries']>,
  'approval' | 'withheld' | 'verdict_at' | 'verdict_note' | 'verdict_by_trust'
>;

interface Arrival {
  kind: MessageKind;
  sender: Party;
  recipient: Party;
  originOwnerId: string;
  inherited?: Standing | undefined;
}

const free: Standing = {
  approval: 'none',
  withheld: 0,
  verdict_at: null,
  verdict_note: null,
  verdict_by_trust: 0,
};

/** The owners other than the recipient's who had a hand in a message: its sender's, and its origin. */
export function foreignOwners({ sender, recipient, originOwnerId }: Omit<Arrival, 'kind'>): string[] {
  return [sender.machine.owner.id, originOwnerId].filter((id) => id !== recipient.machine.owner.id);
}

export function isBlocked({ policies }: Hub, arrival: Arrival): boolean {
  return foreignOwners(arrival).some((id) => policies.of(id).policy === 'block');
}

/** The cross-owner gate. Where two other owners had a hand in a message, the stricter policy applies. */
export function standingOf({ policies }: Hub, arrival: Arrival): Standing {
  const { kind, recipient, inherited } = arrival;
  // A question is listed with the approvals, and not in the human's inbox as well.
  if (kind === 'question') return { ...free, approval: 'pending', withheld: 1 };
  const foreign = foreignOwners(arrival);
  if (foreign.length === 0 || recipient.kind === 'human') return free;
  // The recipient's machine applies its own gate, and reports the outcome.
  if (!recipient.machine.local) return { ...free, approval: 'pending' };
  if (inherited) return inherited;
  if (foreign.every((id) => policies.of(id).policy === 'trust')) {
    return { ...free, approval: 'approved', verdict_at: Date.now(), verdict_by_trust: 1 };
  }
  return { ...free, approval: 'pending', withheld: foreign.some((id) => policies.withholds(id)) ? 1 : 0 };
}
