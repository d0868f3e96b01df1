import { closest, distance } from 'fastest-levenshtein';

/** " Did you mean …?", or nothing when no candidate is near enough to be a slip of the hand. */
export function suggestion(typed: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return '';
  const nearest = closest(typed, candidates);
  const match =
    distance(typed, nearest) <= Math.max(2, typed.length / 4)
      ? nearest
      : candidates.find((candidate) => candidate.includes(typed));
  return match ? ` Did you mean \`${match}\`?` : '';
}
