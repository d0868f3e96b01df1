import Papa from 'papaparse';

export function parseCsv(text: string): string[][] {
  const lines = text.replaceAll(/\r\n?/g, '\n');
  // Excel may name the delimiter in a line of its own.
  const [hint = '', delimiter] = /^sep=(.)\n/.exec(lines) ?? [];
  return Papa.parse<string[]>(lines.slice(hint.length), { delimiter, skipEmptyLines: 'greedy' }).data;
}
