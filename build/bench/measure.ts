import { readFileSync, writeFileSync } from 'node:fs';

export interface Row {
  measure: string;
  figure: string;
  target?: string;
  missed?: boolean;
}

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Returns what gives the most resident memory that the process has added since, in MiB. Linux keeps the peak. */
export function watchMemory(pid: number): () => number {
  const read = (field: string): number =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
  // Resets the peak, so that the start-up's is not counted.
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
  const before = read('VmRSS');
  return () => read('VmHWM') - before;
}
