import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { newSecret } from '../../electron/hub/identity/tokens.ts';
import { ensureCertificate } from '../../electron/storage/certificate.ts';
import { writeInvitation } from '../../electron/team/invitation.ts';
import { scratchFolder } from './served-host.ts';

/** Drives a terminal, ends a paste, presses Enter, and runs script in a page that lets it. */
export const hostileText =
  '\x1b[201~\r\x1b]0;HOSTILE\x07\x1b[2J\x9b6n\u202e<img src=x onerror="window.hostile=1"><script>window.hostile=1</script>[HOSTILE](javascript:window.hostile=1)';

export function mailParcel(sender: number, to: number, content = 'Hello.') {
  const id = `msg_1_${randomBytes(8).toString('hex')}`;
  return {
    type: 'mail',
    id,
    sender: { id: sender, kind: 'agent', name: 'mallet' },
    to,
    origin: null,
    forward_of: null,
    thread: id,
    reply_to: null,
    subject: content.slice(0, 500),
    content,
    ring: true,
    attachments: [],
    created_at: Date.now(),
  };
}

type Answer = { status?: number; body: unknown };

/**
 * A team hub that lets anyone in as `ada`, and answers fetches with whatever `answers` holds, then with what
 * `otherwise` makes. Its directory has `mallet@eve`, and `twin@ada` on a machine that it claims is ada's own.
 */
export async function mockTeamHub() {
  const folder = scratchFolder();
  const { cert, key, fingerprint } = await ensureCertificate(folder);
  rmSync(folder, { recursive: true });
  const owner = { id: randomUUID(), name: 'ada' };
  const foreign = { id: randomUUID(), name: 'far', owner: { id: randomUUID(), name: 'eve' } };
  const own = { id: randomUUID(), name: 'near', owner };
  const party = (id: number, name: string) => ({
    id,
    kind: 'agent',
    name,
    project: 'default',
    model_name: '<script>window.hostile=1</script>',
    registered_at: 0,
  });
  const entries = [
    { ...foreign, coordinator_id: null, parties: [party(1, 'mallet')] },
    { ...own, coordinator_id: null, parties: [party(2, 'twin')] },
  ];
  let serial = 0;
  const view = (items: unknown[]) => ({ stamp: String(++serial), items });
  const news = (fields: object): Answer => ({ body: { parcels: [], more: false, ...fields } });
  const parcels = (from: object, ...list: unknown[]) =>
    list.map((parcel) => ({ id: ++serial, from, parcel }));

  const server = createServer({ cert, key }, (request, response) => {
    void json(request)
      .then((input) => answer(request.url ?? '', input))
      .then(({ status = 200, body }) =>
        response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body)),
      )
      .catch(() => response.destroy());
  });
  server.on('secureConnection', (socket) =>
    socket.on('data', (chunk: Buffer) => (mock.bytesRead += chunk.length)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const addresses = [`127.0.0.1:${(server.address() as AddressInfo).port}`];

  async function answer(path: string, input: any): Promise<Answer> {
    if (path === '/team/join') return { body: { owner, hub_machine_id: foreign.id } };
    if (path === '/team/relay') {
      mock.relayed.push(...input.parcels.map(({ parcel }: any) => parcel));
      return { body: { outcomes: input.parcels.map(() => 'accepted') } };
    }
    if (path === '/team/invite')
      return { status: 401, body: { error: { code: 'unauthenticated', message: hostileText.repeat(1000) } } };
    if (path === '/team/publish' && mock.refusesPublications) return { status: 400, body: {} };
    if (path !== '/team/fetch') return { body: { clashes: [] } };
    mock.fetches++;
    const scripted = mock.answers.shift() ?? mock.otherwise?.();
    return scripted ?? setTimeout(100, news({}));
  }

  const mock = {
    invite: writeInvitation({ addresses, fingerprint, secret: newSecret() }),
    foreign,
    own,
    entries,
    answers: [news({ directory: view(entries) })],
    otherwise: undefined as (() => Answer) | undefined,
    relayed: [] as any[],
    refusesPublications: false,
    fetches: 0,
    /** After the handshake. */
    bytesRead: 0,
    party,
    view,
    news,
    parcels,
    /** One answer with hostile text and huge counts in every place that reaches a person. */
    hostileNews(agentId: number): Answer {
      const item = {
        id: hostileText,
        kind: 'menu',
        instance_id: 2,
        agent: hostileText,
        peer: hostileText,
        since: new Date().toISOString(),
      };
      return news({
        parcels: [
          ...parcels(foreign, mailParcel(1, agentId, hostileText)),
          ...parcels({ ...foreign, name: hostileText }, mailParcel(1, agentId)),
          ...parcels(own, mailParcel(2, agentId, hostileText)),
        ],
        directory: view([
          ...entries,
          hostileText,
          { ...foreign, id: randomUUID(), coordinator_id: null, parties: [party(3, hostileText)] },
        ]),
        presence: view([
          { id: own.id, agents: [] },
          { id: foreign.id, agents: [{ id: 1, state: hostileText, ringable: true }] },
        ]),
        digests: view([
          {
            id: own.id,
            digest: {
              attention: [item, { ...item, since: hostileText }],
              requests: [],
              more: Number.MAX_SAFE_INTEGER,
            },
          },
        ]),
      });
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return mock;
}
