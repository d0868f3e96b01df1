import type { Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import type { WebSocket } from 'ws';

/** Connections. A browser opens six and one for each terminal; one address cannot take every place. */
const mostFromOneAddress = 32;
const mostFromTheNetwork = 256;
/** In ms. A phone that left the network says nothing; shorter would wake its radio more often. */
const pingEvery = 30_000;
/** In bytes. Above any snapshot and what may follow it unpainted, so only a stalled reader gets here. */
const mostUnsent = 32 * 2 ** 20;

/** Closing the server then waits for nobody: not for a WebSocket, nor for a TLS handshake that stalled. */
export function trackConnections(server: FastifyInstance, { limited }: { limited: boolean }): void {
  const open = new Set<Socket>();
  const isOneTooMany = ({ remoteAddress }: Socket): boolean =>
    open.size >= mostFromTheNetwork ||
    [...open].filter((other) => other.remoteAddress === remoteAddress).length >= mostFromOneAddress;
  server.server.on('connection', (socket: Socket) => {
    if (limited && isOneTooMany(socket)) return void socket.destroy();
    open.add(socket);
    socket.once('close', () => open.delete(socket));
  });
  server.addHook('preClose', (done) => {
    for (const socket of open) socket.destroy();
    done();
  });
}

export function dropWhenSilent(socket: WebSocket): void {
  let answered = true;
  const timer = setInterval(() => {
    if (!answered) return socket.terminate();
    answered = false;
    socket.ping();
  }, pingEvery).unref();
  socket.on('pong', () => (answered = true));
  socket.once('close', () => clearInterval(timer));
}

/** A console that is dropped fetches everything again when it reconnects. */
export function sendOrDrop(socket: WebSocket, data: string | Buffer): void {
  if (socket.bufferedAmount > mostUnsent) socket.terminate();
  else socket.send(data);
}
