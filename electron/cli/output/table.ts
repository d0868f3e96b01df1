import { oneLine } from './harmless.ts';

type Row = readonly (string | number)[];

/** Hangul, CJK and full-width forms, which take two columns. */
const wide = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60]/g;

function columnsOf(text: string): number {
  return text.length + (text.match(wide)?.length ?? 0);
}

export function table(rows: readonly Row[]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell))));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, columnsOf(cell));
  }
  const pad = (cell: string, index: number): string =>
    cell + ' '.repeat((widths[index] ?? 0) - columnsOf(cell));
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** A table under its headings, or a sentence when there are no rows. */
export function listing(headings: Row, rows: readonly Row[], whenEmpty: string): string {
  return rows.length > 0 ? table([headings, ...rows]) : whenEmpty;
}
