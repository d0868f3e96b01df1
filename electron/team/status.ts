import type { TeamStatus } from '#shared/contracts/team.ts';
import type { Directory } from '../hub/identity/directory.ts';
import { storedEntries } from './link/directory-entries.ts';
import type { Link } from './link/link.ts';
import type { Membership } from './membership.ts';

/** This machine, then the others by owner. It needs no team hub, so it is also right during an outage. */
export function listMachines(
  directory: Directory,
  membership: Membership,
  link: Link,
): TeamStatus['machines'] {
  const { id, name, owner } = directory.machine;
  const hubMachine = membership.hub_machine_id;
  const ownsHub = directory.findMachine(hubMachine)?.owner.id === owner.id;
  const others = storedEntries(directory).map((machine) => ({
    id: machine.id,
    name: machine.name,
    owner: machine.owner.name,
    online: link.view.isOnline(machine.id),
    this_machine: false,
    revocable: machine.id !== hubMachine && (ownsHub || machine.owner.id === owner.teamId),
  }));
  return [
    { id, name, owner: owner.name, online: link.state === 'online', this_machine: true, revocable: false },
    ...others.sort((a, b) => a.owner.localeCompare(b.owner) || a.name.localeCompare(b.name)),
  ];
}
