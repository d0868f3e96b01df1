import type { Settings } from '#shared/settings.ts';
import type { Shelf } from './files/shelf.ts';
import type { TeamDatabase } from './tables.ts';
import type { Wakeups } from './wakeups.ts';

/** What the team hub's use cases work on. All that matters is in the database, but for the bytes of files. */
export interface TeamHub {
  db: TeamDatabase;
  wakeups: Wakeups;
  shelf: Shelf;
  settings(): Settings;
  /** For invitations. */
  addresses(): string[];
}

export interface TeamChange {
  db: TeamDatabase;
  /** After the commit, makes the waiting fetch of a machine, or of `everyone`, look again. */
  wake(machineId: string): void;
}

export async function write<T>(hub: TeamHub, work: (change: TeamChange) => Promise<T>): Promise<T> {
  const woken = new Set<string>();
  const result = await hub.db.transaction().execute((db) => work({ db, wake: (id) => void woken.add(id) }));
  for (const id of woken) hub.wakeups.wake(id);
  return result;
}
