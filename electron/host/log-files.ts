import * as fs from 'node:fs';
import { dirname } from 'node:path';

/** In bytes. A log that reaches this becomes NAME.1, in place of the one before. */
export const largestLog = 5 * 2 ** 20;

/** Opens the file for each line, since lines are rare and the file may be deleted to make room. */
export function appendToLog(path: string, line: string): void {
  attempt(() => {
    fs.mkdirSync(dirname(path), { recursive: true });
    if (sizeOf(path) + Buffer.byteLength(line) > largestLog) attempt(() => fs.renameSync(path, `${path}.1`));
    const size = sizeOf(path);
    try {
      fs.appendFileSync(path, line, { mode: 0o600 });
    } catch {
      // Half a line would spoil the next one.
      fs.truncateSync(path, size);
    }
  });
}

/** Rotates a file that a process holds open for appending, as its stderr. Returns how to stop. */
export function keepLogShort(path: string): () => void {
  const rotate = (): void => {
    if (sizeOf(path) <= largestLog) return;
    attempt(() => fs.copyFileSync(path, `${path}.1`));
    fs.truncateSync(path);
    fs.truncateSync(`${path}.1`, Math.min(largestLog, sizeOf(`${path}.1`)));
  };
  const watcher = attempt(() => fs.watch(path, { persistent: false }, () => attempt(rotate)));
  watcher?.on('error', () => undefined);
  return () => watcher?.close();
}

function sizeOf(path: string): number {
  return fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** A log has nowhere to report its own faults, and a full disk must not turn each logged error into a crash. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
