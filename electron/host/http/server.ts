import fastifyWebsocket from '@fastify/websocket';
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import { api, type RouteKey } from '#shared/contracts/api.ts';
import type { Route } from '#shared/contracts/route.ts';
import { SconsoleError } from '#shared/errors.ts';
import { describeIssues } from '#shared/validation.ts';
import { bearerOf } from '../../http/bearer.ts';
import { readJsonBody, tooLarge } from '../../http/json-body.ts';
import { asRefusal, sendRefusal } from '../../http/refusal.ts';
import type { Caller } from '../access.ts';
import type { Parts } from '../parts.ts';
import { serveConsole } from './console-files.ts';
import { checkOrigin, checkRights } from './guards.ts';
import type { Context, Handlers } from './handlers.ts';

type AnyHandler = (input: unknown, context: Context, socket?: WebSocket) => unknown;

/** In bytes. JSON can take six bytes for one of a message; the rest is room for the other fields. */
const jsonExpansion = 6;
const bodyAllowance = 256 * 2 ** 10;
const publicBodyLimit = 4096;
/** In bytes: a very large paste. */
const largestFrame = 4 * 2 ** 20;

export async function createServer(
  parts: Parts,
  handlers: Handlers<typeof api>,
  dist: string,
): Promise<FastifyInstance> {
  const refuse = (error: unknown, _request: FastifyRequest, reply: FastifyReply): void =>
    sendRefusal(reply, asRefusal(error, parts.logger));
  const server = Fastify({
    forceCloseConnections: true,
    frameworkErrors: refuse,
    routerOptions: { maxParamLength: 2000 },
  });
  const callers = new WeakMap<FastifyRequest, Caller>();
  const bodyLimit = (request: FastifyRequest): number =>
    callers.has(request)
      ? parts.settings.current['limits.messageBytes'] * jsonExpansion + bodyAllowance
      : publicBodyLimit;

  await server.register(fastifyWebsocket, {
    options: { maxPayload: largestFrame, handleProtocols: () => 'sconsole' },
  });
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', (request: FastifyRequest) =>
    readJsonBody(request.raw, bodyLimit(request)),
  );
  server.setErrorHandler(refuse);
  server.setNotFoundHandler((request) => {
    throw new SconsoleError(
      'unknown_route',
      `There is no route ${request.method} ${request.url.split('?')[0]}.`,
    );
  });
  server.addHook('onRequest', (request, _reply, done) => {
    checkOrigin(request.headers);
    done();
  });

  for (const [key, route] of Object.entries<Route>(api)) {
    const [method = '', url = ''] = key.split(' ');
    const handler = handlers[key as RouteKey] as AnyHandler;
    const handle = (request: FastifyRequest, reply?: FastifyReply, socket?: WebSocket): unknown =>
      handler(decode(route, request), contextOf(request, callers.get(request), reply), socket);
    server.route({
      method,
      url,
      // Before the body is read, so that a refusal is quick and costs no memory.
      onRequest(request, reply, done) {
        reply.header('cache-control', 'no-store');
        if (route.access !== 'public') callers.set(request, authorise(parts, request, route.access));
        if (Number(request.headers['content-length']) > bodyLimit(request))
          throw tooLarge(bodyLimit(request));
        done();
      },
      handler(request, reply) {
        if (route.socket) throw new SconsoleError('invalid_request', 'This route is a WebSocket.');
        return handle(request, reply);
      },
      ...(route.socket && {
        wsHandler(socket: WebSocket, request: FastifyRequest) {
          try {
            handle(request, undefined, socket);
          } catch (error) {
            const { status, code } = asRefusal(error, parts.logger);
            socket.close(4000 + status, code);
          }
        },
      }),
    });
  }
  await serveConsole(server, dist);
  return server;
}

function authorise(
  { access, presences }: Parts,
  request: FastifyRequest,
  anyOf: Exclude<Route['access'], 'public'>,
): Caller {
  const secret = bearerOf(request.headers);
  if (!secret) throw new SconsoleError('unauthenticated', 'The request carries no token.');
  const caller = access.identify(secret);
  if (!caller)
    throw new SconsoleError('unauthenticated', 'The token is not known here, or has been revoked.');
  checkRights(caller, anyOf);
  if (caller.party.kind === 'agent') presences.heardFrom(caller.party.id);
  return caller;
}

/** Fields that the contract does not name, such as a forged `from`, are dropped here. */
function decode(route: Route, { method, query, body, params }: FastifyRequest): unknown {
  const given = method === 'POST' || method === 'PUT' ? body : query;
  const result = route.input.safeParse({ ...(given as object), ...(params as object) });
  if (result.success) return result.data;
  throw new SconsoleError('invalid_request', describeIssues(result.error));
}

function contextOf(
  request: FastifyRequest,
  caller: Caller | undefined,
  reply: FastifyReply | undefined,
): Context {
  return {
    get caller() {
      if (!caller) throw new Error('A public route has no caller.');
      return caller;
    },
    header: (name) => request.headers[name]?.toString(),
    signal() {
      const controller = new AbortController();
      (reply?.raw ?? request.socket).once('close', () => controller.abort());
      return controller.signal;
    },
  };
}
