import { once } from 'node:events';
import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { socketProtocols, type ApiRequest, type Call } from '#shared/api-request.ts';

/** As a phone does once its owner has passed the warning about the self-signed certificate. */
const acceptCertificate = { rejectUnauthorized: false };

async function answerOf(response: IncomingMessage) {
  const raw = await text(response);
  const body = response.headers['content-type']?.includes('json') ? JSON.parse(raw) : raw;
  return { status: response.statusCode!, headers: response.headers, body, code: body.error?.code };
}

/** One request to either listener, whatever its answer. */
export async function ask(
  url: string,
  { method, path, body }: ApiRequest,
  token?: string,
  headers: Record<string, string> = {},
) {
  const outgoing = (url.startsWith('https') ? tlsRequest : plainRequest)(url + path, {
    ...acceptCertificate,
    method,
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
  });
  outgoing.end(body);
  const [response] = await once(outgoing, 'response');
  return answerOf(response);
}

/** A WebSocket to either listener. `answer` has status 101 if it opened; `closed` gives the close code. */
export function dial(url: string, path: string, token?: string, headers: Record<string, string> = {}) {
  const socket = new WebSocket(url + path, token ? socketProtocols(token) : ['sconsole'], {
    ...acceptCertificate,
    headers,
  });
  const frames: string[] = [];
  socket.on('message', (data: Buffer) => frames.push(data.toString()));
  const closed = new Promise<number>((resolve) => socket.on('close', resolve));
  const answer = new Promise<{ status: number; code?: string }>((resolve, reject) => {
    socket.on('open', () => resolve({ status: 101 })).on('error', reject);
    socket.on('unexpected-response', (_request, response) => resolve(answerOf(response)));
  });
  return { socket, frames, answer, closed };
}

/** Turns the remote console on, on loopback, and resolves to its URL. */
export async function turnOnRemoteConsole(owner: Call, port = 0) {
  return (await owner('PUT /api/remote-console', { enabled: true, listen: '127.0.0.1', port })).urls[0]!;
}

export function codeOfLink(link: string) {
  return new URL(link).hash.replace('#code=', '');
}

export function redeem(url: string, code: string, headers?: Record<string, string>) {
  return ask(
    url,
    { method: 'POST', path: '/api/sessions', body: JSON.stringify({ code }) },
    undefined,
    headers,
  );
}

/** Pairs a device with a remote console that is on. */
export async function pairDevice(owner: Call, userAgent = '') {
  const link = (await owner('POST /api/remote-console/pairings', {})).links[0]!;
  const { body } = await redeem(new URL(link).origin, codeOfLink(link), { 'user-agent': userAgent });
  const { devices } = await owner('GET /api/remote-console', {});
  return { ...devices.at(-1)!, token: body.token as string };
}
