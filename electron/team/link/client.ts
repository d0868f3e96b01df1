import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { linkTransferRoutes, type Content, type HeldFile } from '#shared/contracts/team-link-files.ts';
import {
  linkLimits,
  teamLinkRoutes,
  type LinkInput,
  type LinkKey,
  type LinkOutput,
} from '#shared/contracts/team-link.ts';
import { codeOf, SconsoleError, type ErrorCode } from '#shared/errors.ts';
import type { Bytes } from '../../hub/files/disk.ts';
import { dial, type Target } from './dial.ts';

export interface CallOptions {
  signal?: AbortSignal;
  /** Learns the size of the answer. */
  received?(bytes: number): void;
}

interface Exchange {
  path: string;
  body: string | { bytes: Bytes; size: number };
  /** In ms: the longest silence, and the longest time in all. */
  quiet: number;
  longest: number;
  signal: AbortSignal | undefined;
}

interface Answer {
  response: IncomingMessage;
  body: Buffer;
}

/** In ms: how long the team hub may be silent, on top of a fetch's wait. */
const quietTimeout = 10_000;
/** In ms. Ends an answer that trickles, yet lets the largest message through a slow line. */
const longestTransfer = 600_000;
const longestCall = 30_000;
/** In ms. Time for the team hub to get a large file onto its disk before it answers. */
const fileQuietTimeout = 60_000;
/** In bytes a ms. A file that moves more slowly than this is given up. */
const slowestLine = 16;
/** In ms. Below the team hub's own time-out for an idle socket. */
const idleSocketLasts = 30_000;
const largestFetch = 2 * linkLimits.parcelBytes;
const largestAnswer = 2 ** 20;
const longestErrorText = 500;

const longPolls: LinkKey[] = ['POST /team/fetch', 'POST /team/projects/follow', 'POST /team/projects/list'];
const largeAnswers: LinkKey[] = ['POST /team/files/list', 'POST /team/projects/join'];
const largeRequests: LinkKey[] = [
  'POST /team/relay',
  'POST /team/projects/begin',
  'POST /team/projects/upload',
];

const errorBody = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** The refusals that a team hub has reason to give. Any other, such as a 401, would be taken for this host's own. */
const passedOn: readonly string[] = [
  'invalid_invitation',
  'machine_revoked',
  'team_clash',
  'forbidden',
  'not_found',
  'too_large',
  'rate_limited',
] satisfies ErrorCode[];

/** Calls a team hub. A request gets its socket only after the certificate has matched the pin. */
export class LinkClient {
  readonly #secret: string;
  readonly #closed = new AbortController();
  readonly #agent = new Agent({ keepAlive: true, timeout: idleSocketLasts });

  constructor({ addresses, fingerprint }: Target, secret: string) {
    this.#secret = secret;
    let inOrder = addresses;
    this.#agent.createConnection = (_options, connected) => {
      dial({ addresses: inOrder, fingerprint }, this.#closed.signal).then(
        ({ address, socket }) => {
          inOrder = [address, ...addresses.filter((other) => other !== address)];
          connected?.(null, socket);
        },
        (error: Error) => connected?.(error, undefined as unknown as Duplex),
      );
      return undefined;
    };
  }

  async call<K extends LinkKey>(
    key: K,
    input: LinkInput<K>,
    options: CallOptions = {},
  ): Promise<LinkOutput<K>> {
    const isLarge = longPolls.includes(key) || largeAnswers.includes(key);
    const exchange = {
      path: key.slice('POST '.length),
      body: JSON.stringify(input),
      quiet: quietTimeout + (longPolls.includes(key) ? linkLimits.waitMs : 0),
      longest: isLarge || largeRequests.includes(key) ? longestTransfer : longestCall,
      signal: options.signal,
    };
    const { response, body } = await this.#exchange(exchange, (answer) =>
      readBody(answer, isLarge ? largestFetch : largestAnswer),
    );
    options.received?.(body.length);
    return decode(teamLinkRoutes[key].output, { response, body }) as LinkOutput<K>;
  }

  /** False if the bytes did not match their checksum. */
  async upload({ sha256, size }: Content, bytes: Bytes, signal: AbortSignal): Promise<boolean> {
    const path = `/team/files/upload?sha256=${sha256}&size=${size}`;
    const answer = await this.#exchange(
      { path, body: { bytes, size }, ...patienceFor(size), signal },
      (response) => readBody(response, largestAnswer),
    );
    return decode(linkTransferRoutes['POST /team/files/upload'].output, answer).kept;
  }

  /** `keep` gets the team hub's word for the bytes, and has to bound and check them. */
  async download(file: HeldFile, keep: (bytes: Bytes) => Promise<void>, signal: AbortSignal): Promise<void> {
    const exchange = {
      path: '/team/files/download',
      body: JSON.stringify(file),
      ...patienceFor(file.size),
      signal,
    };
    const refused = await this.#exchange(exchange, async (response) =>
      response.statusCode === 200 ? keep(response) : readBody(response, largestAnswer),
    );
    if (refused) throw refusalOf(refused.response, parseJson(refused.body));
  }

  /** Ends every call, also one that is still dialling. */
  close(): void {
    this.#closed.abort();
    this.#agent.destroy();
  }

  async #exchange<T>(
    { path, body, quiet, longest, signal }: Exchange,
    read: (response: IncomingMessage) => Promise<T>,
  ): Promise<T> {
    const isJson = typeof body === 'string';
    const outgoing = request({
      agent: this.#agent,
      host: 'team-hub',
      method: 'POST',
      path,
      headers: {
        authorization: `Bearer ${this.#secret}`,
        'content-type': isJson ? 'application/json' : 'application/octet-stream',
        ...(!isJson && { 'content-length': body.size }),
      },
      ...(signal && { signal }),
    });
    const giveUp = (): void =>
      void outgoing.destroy(new SconsoleError('team_hub_away', 'The team hub does not answer.'));
    const deadline = setTimeout(giveUp, longest);
    outgoing.setTimeout(quiet, giveUp);
    // Once the answer has begun, its own stream reports a failure.
    outgoing.on('error', () => undefined);
    if (isJson) outgoing.end(body);
    else pipeline(body.bytes, outgoing).catch((error: Error) => outgoing.destroy(error));
    try {
      const [response] = (await once(outgoing, 'response', signal && { signal })) as [IncomingMessage];
      const answer = await read(response);
      // A refusal can come before the whole file has gone.
      if (!outgoing.writableEnded) outgoing.destroy();
      return answer;
    } catch (error) {
      outgoing.destroy();
      if (['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '')) throw error;
      // Whatever broke this socket has most likely broken the idle ones too.
      for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
      if (error instanceof SconsoleError) throw error;
      throw new SconsoleError(
        'team_hub_away',
        `The connection to the team hub broke (${codeOf(error) ?? 'closed'}).`,
      );
    } finally {
      clearTimeout(deadline);
    }
  }
}

function patienceFor(size: number): Pick<Exchange, 'quiet' | 'longest'> {
  return { quiet: fileQuietTimeout, longest: Math.min(longestTransfer + size / slowestLine, 2 ** 31 - 1) };
}

function decode<Schema extends z.ZodType>(schema: Schema, { response, body }: Answer): z.output<Schema> {
  const json = parseJson(body);
  if (response.statusCode !== 200) throw refusalOf(response, json);
  const answer = schema.safeParse(json);
  if (answer.success) return answer.data;
  throw new SconsoleError('team_hub_fault', 'The team hub’s answer cannot be read.');
}

async function readBody(response: IncomingMessage, limit: number): Promise<Answer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit)
      throw new SconsoleError('team_hub_fault', `The team hub’s answer is larger than ${limit} bytes.`);
    chunks.push(chunk);
  }
  return { response, body: Buffer.concat(chunks) };
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

function refusalOf({ statusCode }: IncomingMessage, json: unknown): SconsoleError {
  const error = errorBody.safeParse(json).data?.error;
  if (!error) return new SconsoleError('team_hub_fault', `The team hub answered with HTTP ${statusCode}.`);
  const code = passedOn.includes(error.code) ? (error.code as ErrorCode) : 'team_hub_fault';
  return new SconsoleError(code, hubSays(error.message), { remedy: '' });
}

/** Plain text on one line, and marked as another machine's word. */
export function hubSays(message: string): string {
  const text = message
    .slice(0, longestErrorText)
    .replace(/[\p{C}\p{Z}<>]+/gu, ' ')
    .trim();
  return `The team hub says: ${text}`;
}
