/**
 * What can drive a terminal, start a line, reorder text or hide it: controls but tab and newline, line and
 * paragraph separators, bidi controls, and the invisible tag letters that can smuggle words to a model.
 */
const unsafe = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** Shows each unsafe character as its escape, such as `\u{1b}`. CRLF is an ordinary line end. */
export function harmless(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(unsafe, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

export function oneLine(text: string): string {
  return harmless(text).replaceAll('\n', '\\n').replaceAll('\t', ' ');
}

/** One line that parses back to the same value, and is safe on a terminal. */
export function harmlessJson(value: unknown): string {
  return JSON.stringify(value).replace(unsafe, (char) =>
    char.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}
