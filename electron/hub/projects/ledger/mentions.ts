import { candidatesFor } from './names.ts';
import type { Actor, Person } from './records.ts';

/** Not after what could be the start of an e-mail address or a URL, nor as the scope of a package. */
const mention =
  /(?<![\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}._%+/\\@=-])@(\p{L}[\p{L}\p{M}\p{N}._-]{0,127}(?:@\p{L}[\p{L}\p{M}\p{N}._-]{0,127})?)(\/\p{L})?/gu;
/** Chinese runs on without a space, and Korean joins its particles to a name. */
const runsOn = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}]/u;
/** Bounds the work that one post can ask for. */
const mostLookups = 2000;

/** Those whom a Markdown text names with `@`, outside its code. */
export function mentionedIn(actor: Actor, text: string): Person[] {
  const written = new Set<string>();
  for (const [, name = '', path] of withoutCode(text).matchAll(mention)) if (!path) written.add(name);
  const found = new Set<Person>();
  for (const name of [...written].slice(0, mostLookups)) {
    const [person, other] =
      readingsOf(name)
        .map((reading) => candidatesFor(actor, reading))
        .find((candidates) => candidates.length > 0) ?? [];
    if (person && !other) found.add(person);
  }
  return [...found];
}

/** Longest first. */
function readingsOf(written: string): string[] {
  const readings = [written, written.replace(/[._-]+$/, '')];
  for (let end = Math.min(written.length - 1, 32); end > 0; end--)
    if (runsOn.test(written.charAt(end))) readings.push(written.slice(0, end));
  return readings;
}

function withoutCode(text: string): string {
  const prose: string[] = [];
  let fence: string | undefined;
  for (const line of text.split(/\r?\n/)) {
    const [, marks, rest = ''] = /^[\s>]*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (fence) {
      if (marks?.startsWith(fence) && rest.trim() === '') fence = undefined;
    } else if (marks && !rest.includes('`')) fence = marks;
    else prose.push(withoutSpans(line));
  }
  return prose.join('\n');
}

/** A span ends at the next run of as many backticks as opened it. */
function withoutSpans(line: string): string {
  const pieces = line.split(/(`+)/);
  const lastAt = new Map(pieces.map((piece, index) => [piece, index]));
  const kept: string[] = [];
  for (let at = 0; at < pieces.length; at++) {
    const piece = pieces[at] ?? '';
    if (at % 2 === 0) kept.push(piece);
    else if ((lastAt.get(piece) ?? 0) > at) at = pieces.indexOf(piece, at + 1);
  }
  return kept.join(' ');
}
