import { sql } from 'kysely';
import { pageOf } from '../../storage/page.ts';
import type { MailQuery, MailRow } from './messages.ts';

/** In bytes of text. A page ends with the message that reaches this, so it is never empty for its sake. */
const fullPage = 2 ** 20;

/** A page of an ordered query: `limit` messages, or fewer if they are long. */
export async function pageOfMail(
  query: MailQuery,
  limit: number,
  keyOf: (row: MailRow) => number,
): Promise<{ rows: MailRow[]; next: string | null }> {
  // SQLite knows a text's size without reading it.
  const sizes = await query
    .clearSelect()
    .select(sql<number>`octet_length(content)`.as('size'))
    .limit(limit)
    .execute();
  if (sizes.length === 0) return { rows: [], next: null };
  let bytes = 0;
  const last = sizes.findIndex(({ size }) => (bytes += size) >= fullPage);
  const count = last === -1 ? limit : last + 1;
  return pageOf(await query.limit(count + 1).execute(), count, keyOf);
}
