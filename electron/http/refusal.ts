import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { codeOf, messageOf, SconsoleError, type ErrorBody } from '#shared/errors.ts';
import { DamagedDatabase } from '../storage/damage.ts';
import { isDiskFull } from '../storage/full-disk.ts';
import { answerEarly } from './early-answer.ts';

/** Whatever went wrong, as an entry of the catalogue. What is not the caller's fault is logged. */
export function asRefusal(error: unknown, logger: Logger): SconsoleError {
  if (error instanceof SconsoleError) return error;
  const status = (error as { statusCode?: number } | undefined)?.statusCode ?? 500;
  if (status === 404) return new SconsoleError('not_found', 'There is nothing at this address.');
  if (status < 500) return new SconsoleError('invalid_request', `${messageOf(error)}.`);
  logger.error({ err: error }, 'A request failed.');
  if (error instanceof DamagedDatabase)
    return new SconsoleError('database_damaged', error.message, { remedy: '' });
  if (isDiskFull(error)) return new SconsoleError('disk_full', 'The disk is full, so nothing was stored.');
  const code = codeOf(error) ?? '';
  if (code.startsWith('SQLITE_BUSY'))
    return new SconsoleError('unavailable', 'Another program has locked the database.');
  return new SconsoleError('internal', 'The host failed to carry this out.');
}

interface RefusalStyle {
  /** Repeats the message as `detail`, where scripts for the workspace routes look for it. */
  detail?: boolean;
  /** The client may be in the middle of sending a file. */
  drain?: boolean;
}

export function sendRefusal(
  reply: FastifyReply,
  { status, code, message, retryAfterSeconds }: SconsoleError,
  { detail = false, drain = false }: RefusalStyle = {},
): void {
  if (retryAfterSeconds !== undefined) reply.header('retry-after', retryAfterSeconds);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  const body: ErrorBody = { error: { code, message }, ...(detail && { detail: message }) };
  reply.status(status);
  if (drain && !reply.request.raw.complete) answerEarly(reply, body);
  else reply.send(body);
}
