import type { IncomingHttpHeaders } from 'node:http';
import type { Right } from '#shared/contracts/route.ts';
import { SconsoleError } from '#shared/errors.ts';
import { bearerOf } from '../../http/bearer.ts';
import type { Access, Caller } from '../access.ts';
import type { Listener } from './listener.ts';

const hostHeader = /^(?:\[([\da-f:.]+)\]|([^:[\]]+))(?::\d+)?$/;

/** Keeps out web pages: one whose name was rebound to this machine, and one that calls from elsewhere. */
export function checkOrigin(listener: Listener, { host = '', origin }: IncomingHttpHeaders): void {
  const extra = { remedy: listener.addressRemedy };
  const [, bracketed, plain] = hostHeader.exec(host.toLowerCase()) ?? [];
  if (!listener.answersTo(bracketed ?? plain ?? ''))
    throw new SconsoleError('foreign_origin', 'This host does not answer to that name.', extra);
  if (origin !== undefined && origin !== `${listener.tls ? 'https' : 'http'}://${host}`)
    throw new SconsoleError('foreign_origin', 'Requests from another site are refused.', extra);
}

/** Another listener's credential is refused like an unknown one, so that it cannot be tried out here. */
export function authenticate(access: Access, listener: Listener, headers: IncomingHttpHeaders): Caller {
  const secret = bearerOf(headers);
  if (!secret) throw new SconsoleError('unauthenticated', 'The request carries no token.');
  const caller = access.identify(secret);
  if (caller?.rights.every((right) => listener.rights.includes(right))) return caller;
  throw new SconsoleError('unauthenticated', 'The token is not known here, or has been revoked.');
}

export function checkRights(caller: Caller, anyOf: readonly Right[]): void {
  if (anyOf.some((right) => caller.rights.includes(right))) return;
  const needed = anyOf.map((right) => `"${right}"`).join(' or ');
  throw new SconsoleError(
    'forbidden',
    `This takes the right ${needed}, and this token has only: ${caller.rights.join(', ')}.`,
  );
}
