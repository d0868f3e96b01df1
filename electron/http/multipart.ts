import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { Busboy, type BusboyInstance } from '@fastify/busboy';
import { fileName } from '#shared/contracts/file-names.ts';
import { SconsoleError } from '#shared/errors.ts';
import { describeIssues } from '#shared/validation.ts';
import type { Bytes } from '../hub/files/disk.ts';
import type { Upload } from '../hub/files/files.ts';

/** In bytes: what a form may hold besides its file. Only a refusal by Content-Length relies on it. */
const formAllowance = 64 * 2 ** 10;

function badForm(cause: string): SconsoleError {
  return new SconsoleError('invalid_request', cause, {
    remedy: 'Send one file as multipart/form-data in the field `file`, as `curl -F file=@NAME` does.',
  });
}

/** Resolves once the field `file` begins. Its bytes end without an error only if the whole form was sound. */
export function readUpload(request: IncomingMessage, signal: AbortSignal): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const form = openForm(request);
    let file: Readable | undefined;
    let failure: SconsoleError | undefined;
    let end: () => void;
    const ended = new Promise<void>((done) => (end = done));

    function fail(error: SconsoleError): void {
      failure ??= error;
      request.unpipe(form);
      file?.destroy();
      reject(failure);
      end();
    }

    async function* bytesOf(stream: Readable): Bytes {
      try {
        yield* stream;
      } catch {
        fail(badForm('The upload was cut off.'));
      }
      await ended;
      if (failure) throw failure;
    }

    form.on('file', (field, stream, given: string | undefined) => {
      // The form reports the same error.
      stream.on('error', () => undefined);
      if (field !== 'file') return void stream.resume();
      if (file) return fail(badForm('The form holds more than one file.'));
      file = stream;
      // Browsers and curl write a quote so, and leave every other percent sign as it is.
      const name = fileName.safeParse((given ?? '').replaceAll('%22', '"'));
      if (!name.success) return fail(badName(describeIssues(name.error)));
      const atLeast = Math.max(0, Number(request.headers['content-length'] ?? 0) - formAllowance);
      resolve({ name: name.data, bytes: bytesOf(stream), atLeast });
    });
    form.on('error', () => fail(badForm('The form is malformed, or was cut off.')));
    form.on('finish', () => (file ? end() : fail(badForm('The form has no file in the field `file`.'))));
    signal.addEventListener('abort', () => fail(badForm('The upload was cut off, or its token revoked.')));
    request.pipe(form);
  });
}

function openForm({ headers }: IncomingMessage): BusboyInstance {
  const type = headers['content-type'] ?? '';
  if (!/^multipart\/form-data\s*;.*boundary=/i.test(type)) throw badForm('The body is not a multipart form.');
  try {
    // With its path, so that such a name is refused and not quietly shortened.
    return new Busboy({ headers: { 'content-type': type }, preservePath: true, limits: { fields: 0 } });
  } catch {
    throw badForm('The form’s boundary cannot be used.');
  }
}

function badName(issues: string): SconsoleError {
  return new SconsoleError('invalid_request', `The file name is refused: ${issues}`, {
    remedy: 'Give a plain name, with no path.',
  });
}
