import { randomBytes } from 'node:crypto';
import type { TeamChange } from './team-hub.ts';
import { everyone } from './wakeups.ts';

export type ViewName = 'directory' | 'presence' | `digests:${string}`;

export function digestsView(ownerId: string): ViewName {
  return `digests:${ownerId}`;
}

/** Marks views as changed. A stamp is random, since a count would repeat after a restore from a backup. */
export async function touch(change: TeamChange, ...views: ViewName[]): Promise<void> {
  const stamp = randomBytes(8).toString('hex');
  await change.db
    .insertInto('stamps')
    .values(views.map((view) => ({ view, stamp })))
    .onConflict((conflict) => conflict.column('view').doUpdateSet({ stamp }))
    .execute();
  change.wake(everyone);
}
