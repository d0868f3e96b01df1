import type { IncomingHttpHeaders } from 'node:http';
import type { Right } from '#shared/contracts/route.ts';
import { SconsoleError } from '#shared/errors.ts';
import type { Caller } from '../access.ts';

const loopbackHost = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

/** Keeps out web pages: one whose name was rebound to this machine, and one that calls from elsewhere. */
export function checkOrigin({ host = '', origin }: IncomingHttpHeaders): void {
  if (!loopbackHost.test(host))
    throw new SconsoleError('foreign_origin', 'This host answers only to a loopback name.');
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new SconsoleError('foreign_origin', 'Requests from another site are refused.');
  }
}

export function checkRights(caller: Caller, anyOf: readonly Right[]): void {
  if (anyOf.some((right) => caller.rights.includes(right))) return;
  const needed = anyOf.map((right) => `"${right}"`).join(' or ');
  throw new SconsoleError(
    'forbidden',
    `This takes the right ${needed}, and this token has only: ${caller.rights.join(', ')}.`,
  );
}
