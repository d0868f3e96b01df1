import * as fc from 'fast-check';

/** The same at every run, unless the environment asks for other or more cases. See docs/durability.md. */
export const seed = Number(process.env.SCONSOLE_TEST_SEED ?? 1);
export const scale = Number(process.env.SCONSOLE_TEST_SCALE ?? 1);

export function draw<T>(arbitrary: fc.Arbitrary<T>, count: number): Promise<T[]> {
  return fc.sample(fc.noBias(arbitrary), { seed, numRuns: Math.ceil(count * scale) });
}
