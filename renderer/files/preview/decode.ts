/** What Excel and older editors save on a Windows of that language. */
const legacyEncodings: Record<string, string> = { 'zh-CN': 'gb18030', 'zh-TW': 'big5', ko: 'euc-kr' };

/** Text as people save it. Where it was `cut`, a character that the cut went through is left out. */
export function decodeStart(bytes: Uint8Array, cut: boolean, language: string): string {
  const [first, second] = bytes;
  const read = (encoding: string, fatal = false): string =>
    new TextDecoder(encoding, { fatal }).decode(bytes, { stream: cut });
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return read('utf-16le');
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return read('utf-16be');
  for (const encoding of ['utf-8', legacyEncodings[language]]) {
    try {
      if (encoding) return read(encoding, true);
    } catch {
      // The next may fit.
    }
  }
  return read('windows-1252');
}
