export interface PageRequest {
  limit: number;
  after?: string | undefined;
}

/** Cuts rows, of which one more than `limit` was asked for, into a page and the key of the next. */
export function pageOf<Row>(
  rows: Row[],
  limit: number,
  keyOf: (row: Row) => number,
): { rows: Row[]; next: string | null } {
  const last = rows[limit - 1];
  return { rows: rows.slice(0, limit), next: rows.length > limit && last ? String(keyOf(last)) : null };
}
