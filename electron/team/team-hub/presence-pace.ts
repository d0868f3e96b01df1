import { linkLimits } from '#shared/contracts/team-link.ts';

/**
 * Every change of presence goes to every machine, which grows with the square of the team. So beyond a few machines,
 * each waits this many ms for each of the others, and a team of any size gets about twenty views a second.
 */
const [unpacedMachines, msPerMachine] = [10, 50];

/** The stamp carries the time when the next view is due, so that no process has to remember it. */
export function pacedStamp(stamp: string, machinesOnline: number): string {
  return `${stamp} ${Date.now() + Math.max(0, machinesOnline - unpacedMachines) * msPerMachine}`;
}

/** `dueIn` is in ms. */
export function readPacedStamp(paced = ''): { stamp: string; dueIn: number } {
  const [stamp = '', dueAt] = paced.split(' ');
  const dueIn = Number(dueAt) - Date.now();
  // Further off, it is from a clock that has been set back.
  return { stamp, dueIn: dueIn > 0 && dueIn <= linkLimits.waitMs ? dueIn : 0 };
}
