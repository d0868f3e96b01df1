import type { IncomingHttpHeaders } from 'node:http';

/** A browser cannot set a header on a WebSocket, so there the token travels as a subprotocol. */
export function bearerOf(headers: IncomingHttpHeaders): string | undefined {
  const fromHeader = /^Bearer +(\S+) *$/i.exec(headers.authorization ?? '');
  return (fromHeader ?? /(?:^|,) *bearer\.([^\s,]+)/.exec(headers['sec-websocket-protocol'] ?? ''))?.[1];
}
