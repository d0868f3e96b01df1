import { readFileSync } from 'node:fs';

function encodingOf(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  const [first, second] = bytes;
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  // With no byte order mark, UTF-16 shows in the zero half of an ASCII first character.
  if (first && second === 0) return 'utf-16le';
  if (first === 0 && second) return 'utf-16be';
  return 'utf-8';
}

function decode(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  if (encoding !== 'utf-8') return new TextDecoder(encoding).decode(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    // What is not UTF-8 was most likely saved by an older Windows editor.
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/** Text as people save it (UTF-8, UTF-16 or Windows-1252, any line ending), with no BOM and with `\n` endings. */
export function decodeText(bytes: Uint8Array): string {
  return decode(bytes).replaceAll(/\r\n?/g, '\n');
}

export function readTextFile(file: string): string {
  return decodeText(readFileSync(file));
}
