import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { cutOffStalled } from './stalls.ts';

export interface ConnectionLimits {
  total: number;
  fromOneAddress?: number;
}

/** Requests that may wait behind the one that is being answered. Few clients pipeline at all. */
const mostPipelined = 32;

/** Bounds what a listener's clients can make it hold, however slow they are. Call it before adding other hooks. */
export function boundConnections(server: FastifyInstance, limits: ConnectionLimits): void {
  limitConnections(server, limits);
  answerInTurn(server);
  cutOffStalled(server);
}

/** Closing the server then waits for nobody: not for a WebSocket, nor for a TLS handshake that stalled. */
function limitConnections(server: FastifyInstance, { total, fromOneAddress }: ConnectionLimits): void {
  const open = new Set<Socket>();
  const isOneTooMany = ({ remoteAddress }: Socket): boolean =>
    open.size >= total ||
    (fromOneAddress !== undefined &&
      [...open].filter((other) => other.remoteAddress === remoteAddress).length >= fromOneAddress);
  server.server.on('connection', (socket: Socket) => {
    if (isOneTooMany(socket)) return void socket.destroy();
    open.add(socket);
    socket.once('close', () => open.delete(socket));
  });
  server.addHook('preClose', (done) => {
    for (const socket of open) socket.destroy();
    done();
  });
}

/** Node would run all of a connection's pipelined requests at once, and keep every answer until it is read. */
function answerInTurn(server: FastifyInstance): void {
  const waiting = new WeakMap<Socket, number>();
  const count = ({ socket }: IncomingMessage, change: number): void => {
    const now = (waiting.get(socket) ?? 0) + change;
    waiting.set(socket, now);
    if (now > mostPipelined) socket.destroy();
  };
  // A response gets its socket when the one before it has been written.
  server.server.prependListener('request', (request: IncomingMessage, response: ServerResponse) => {
    if (response.socket) return;
    count(request, 1);
    response.once('socket', () => count(request, -1));
  });
  server.addHook('onRequest', (_request, { raw: response }, done) => {
    if (response.socket) done();
    else response.once('socket', () => process.nextTick(done));
  });
}
