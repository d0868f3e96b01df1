import { expect, test } from 'vitest';
import { decodeText } from '../../../electron/storage/text-file.ts';

const text = '{"label": "café"}\nsecond\n';
const utf16 = (content: string) => Buffer.from(content, 'utf16le');

test.each([
  ['UTF-8', Buffer.from(text)],
  ['UTF-8 with a BOM', Buffer.from(`\ufeff${text}`)],
  ['CRLF', Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['CR', Buffer.from(text.replaceAll('\n', '\r'))],
  ['UTF-16LE', utf16(`\ufeff${text}`)],
  ['UTF-16BE', utf16(`\ufeff${text}`).swap16()],
  ['UTF-16LE with no BOM', utf16(text)],
  ['UTF-16BE with no BOM', utf16(text).swap16()],
  ['Windows-1252', Buffer.from(text, 'latin1')],
])('reads %s like a clean file', (_, bytes) => {
  expect(decodeText(bytes)).toBe(text);
});
