import type { Readable } from 'node:stream';
import { messageOf, SconsoleError } from '#shared/errors.ts';

const strictUtf8 = new TextDecoder('utf-8', { fatal: true });

export function tooLarge(limit: number): SconsoleError {
  return new SconsoleError(
    'too_large',
    `The request is larger than ${limit} bytes, which follows from \`limits.messageBytes\`.`,
  );
}

/** Reads a JSON object. It goes by the bytes and not by Content-Type, which `curl -d` gets wrong. */
export function readJsonBody(stream: Readable, limit: number): Promise<object> {
  return new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) reject(tooLarge(limit));
      else chunks.push(chunk);
    });
    stream.on('end', () => resolve(Buffer.concat(chunks)));
    stream.on('error', () => reject(new SconsoleError('invalid_request', 'The request was cut off.')));
  }).then(parse);
}

function parse(bytes: Buffer): object {
  if (bytes.length === 0) return {};
  let body: unknown;
  try {
    body = JSON.parse(strictUtf8.decode(bytes));
  } catch (error) {
    throw new SconsoleError('invalid_request', `The body is not JSON in UTF-8: ${messageOf(error)}.`);
  }
  if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body;
  throw new SconsoleError('invalid_request', 'The body must be a JSON object.');
}
