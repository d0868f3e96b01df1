import { CommandError } from './command.ts';

/** In bytes: the most that any host can be set to accept, so an endless pipe is refused early. */
const largestInput = 16 * 2 ** 20;

export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > largestInput) {
      throw new CommandError('too_large', 'The text on stdin is over 16 MiB. Send less, or send a path.');
    }
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks));
}

/** UTF-8, or the UTF-16 that PowerShell writes. Anything else would arrive garbled, so it is refused. */
function decode(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2);
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    // Reported below, together with binary input.
  }
  throw new CommandError(
    'not_text',
    'What is on stdin is not text in UTF-8, or in UTF-16 with a byte order mark. Convert it, for example with `iconv`.',
  );
}
