import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { z } from 'zod';
import {
  linkLimits,
  teamLinkRoutes,
  type LinkInput,
  type LinkKey,
  type LinkOutput,
} from '#shared/contracts/team-link.ts';
import { codeOf, SconsoleError, type ErrorCode } from '#shared/errors.ts';
import { dial, type Target } from './dial.ts';

export interface CallOptions {
  signal?: AbortSignal;
  /** Learns the size of the answer. */
  received?(bytes: number): void;
}

/** In ms: how long the team hub may be silent, on top of a fetch's wait. */
const quietTimeout = 10_000;
/** In ms. Ends an answer that trickles, yet lets the largest message through a slow line. */
const longestTransfer = 600_000;
const longestCall = 30_000;
/** In ms. Below the team hub's own time-out for an idle socket. */
const idleSocketLasts = 30_000;
const largestFetch = 2 * linkLimits.parcelBytes;
const largestAnswer = 2 ** 20;
const longestErrorText = 500;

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
    const { response, body } = await this.#exchange(key, JSON.stringify(input), options.signal);
    options.received?.(body.length);
    const json = parseJson(body);
    if (response.statusCode !== 200) throw refusalOf(response, json);
    const answer = teamLinkRoutes[key].output.safeParse(json);
    if (answer.success) return answer.data as LinkOutput<K>;
    throw new SconsoleError('team_hub_fault', 'The team hub’s answer cannot be read.');
  }

  /** Ends every call, also one that is still dialling. */
  close(): void {
    this.#closed.abort();
    this.#agent.destroy();
  }

  async #exchange(
    key: LinkKey,
    payload: string,
    signal: AbortSignal | undefined,
  ): Promise<{ response: IncomingMessage; body: Buffer }> {
    const fetches = key === 'POST /team/fetch';
    const outgoing = request({
      agent: this.#agent,
      host: 'team-hub',
      method: 'POST',
      path: key.slice('POST '.length),
      headers: { authorization: `Bearer ${this.#secret}`, 'content-type': 'application/json' },
      ...(signal && { signal }),
    });
    const giveUp = (): void =>
      void outgoing.destroy(new SconsoleError('team_hub_away', 'The team hub does not answer.'));
    const deadline = setTimeout(
      giveUp,
      fetches || key === 'POST /team/relay' ? longestTransfer : longestCall,
    );
    outgoing.setTimeout(quietTimeout + (fetches ? linkLimits.waitMs : 0), giveUp);
    // Once the answer has begun, its own stream reports a failure.
    outgoing.on('error', () => undefined).end(payload);
    try {
      const [response] = (await once(outgoing, 'response', signal && { signal })) as [IncomingMessage];
      return { response, body: await readBody(response, fetches ? largestFetch : largestAnswer) };
    } catch (error) {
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

async function readBody(response: IncomingMessage, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit)
      throw new SconsoleError('team_hub_fault', `The team hub’s answer is larger than ${limit} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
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
  // Plain text on one line, and marked as another machine's word.
  const text = error.message
    .slice(0, longestErrorText)
    .replace(/[\p{C}\p{Z}<>]+/gu, ' ')
    .trim();
  const code = passedOn.includes(error.code) ? (error.code as ErrorCode) : 'team_hub_fault';
  return new SconsoleError(code, `The team hub says: ${text}`, { remedy: '' });
}
