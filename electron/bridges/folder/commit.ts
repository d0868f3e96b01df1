import type Sqlite from 'better-sqlite3';

/** Of the commit under way. Its work is synchronous, so there is never a second. */
let undoSteps: (() => void)[] | undefined;

/** In one commit. If that fails, as on a full disk, what the work changed in memory is taken back too. */
export function commitTogether(database: Sqlite.Database, work: () => void): void {
  const steps: (() => void)[] = (undoSteps = []);
  try {
    database.transaction(work)();
  } catch (error) {
    for (const undo of steps.reverse()) undo();
    throw error;
  } finally {
    undoSteps = undefined;
  }
}

export function onRollback(undo: () => void): void {
  undoSteps?.push(undo);
}
