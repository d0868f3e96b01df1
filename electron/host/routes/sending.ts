import type { Attachment, FileRef } from '#shared/contracts/file-names.ts';
import { SconsoleError } from '#shared/errors.ts';
import type { Hub } from '../../hub/hub.ts';
import { checkRights } from '../http/guards.ts';
import type { Context } from '../http/handlers.ts';

const longestKey = 200;

export function idempotencyKey(context: Context, inBody: string | undefined): string | undefined {
  const key = context.header('idempotency-key') || inBody;
  if (!key || key.length <= longestKey) return key;
  throw new SconsoleError('invalid_request', `Idempotency-Key is longer than ${longestKey} characters.`);
}

/** Fixes the versions that a message or a post attaches. Passing a file on is a way of reading it. */
export function withAttachments<T>(
  { files }: Hub,
  context: Context,
  refs: FileRef[],
  use: (attachments: Attachment[]) => Promise<T>,
): Promise<T> {
  if (refs.length > 0) checkRights(context.caller, ['read', 'owner', 'phone']);
  const names = refs.map(({ name }) => name.normalize());
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice)
    throw new SconsoleError('invalid_request', `Two attachments have the same name, ${twice}.`, {
      remedy: 'Rename one.',
    });
  return files.pin(refs, use);
}
