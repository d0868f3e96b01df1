/** The present state of something: one value, or one for each word of a fixed set. */
export type Reading = { name: string; help: string } & (
  { value: number } | { label: string; values: Record<string, number> }
);

/** How often each of the words occurs, with a zero for those that do not. */
export function tally(words: readonly string[], found: string[]): Record<string, number> {
  return Object.fromEntries(words.map((word) => [word, found.filter((each) => each === word).length]));
}

/** 0 if there is nothing to have an age. */
export function secondsSince(time: number | undefined): number {
  return time === undefined ? 0 : Math.max(0, Date.now() - time) / 1000;
}
