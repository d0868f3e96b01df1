import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { readUpload } from '../../../electron/http/multipart.ts';
import { formHead, formTail } from '../../integration/files-rig.ts';

async function receive(form: string, chunkSize: number) {
  const bytes = Buffer.from(form);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  const headers = { 'content-type': 'multipart/form-data; boundary="edge"' };
  const request = Object.assign(Readable.from(chunks()), { headers }) as IncomingMessage;
  const { name, bytes: file } = await readUpload(request, new AbortController().signal);
  return { name, content: await text(file) };
}

const field = '--edge\r\nContent-Disposition: form-data; name="note"\r\n\r\nhi\r\n';
const nearlyBoundaries = fc
  .array(fc.constantFrom('\r', '\n', '\r\n', '-', '--', '\r\n--edg', 'x', '报'), { maxLength: 30 })
  .map((pieces) => pieces.join(''));

it('gives the same file however the network splits the form', async () => {
  await fc.assert(
    fc.asyncProperty(nearlyBoundaries, fc.integer({ min: 1, max: 300 }), async (content, chunkSize) => {
      const form = field + formHead('filename="报告"') + content + formTail;
      expect(await receive(form, chunkSize)).toEqual({ name: '报告', content });
    }),
    { numRuns: 500 },
  );
});

it.each([1, 7, 1000])(
  'refuses a form that stops anywhere short of its end, in chunks of %i',
  async (chunkSize) => {
    const form = field + formHead('filename="a"') + 'content' + formTail.trimEnd();
    for (let length = 0; length < form.length; length++)
      await expect(receive(form.slice(0, length), chunkSize)).rejects.toMatchObject({
        code: 'invalid_request',
      });
  },
);
