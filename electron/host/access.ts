import type { Right } from '#shared/contracts/route.ts';
import { SconsoleError } from '#shared/errors.ts';
import type { Hub } from '../hub/hub.ts';
import type { Party } from '../hub/identity/party.ts';
import { hashSecret, newSecret, type Token } from '../hub/identity/tokens.ts';

export interface Caller {
  party: Party;
  rights: readonly Right[];
}

/** In ms. A link may be printed on a server and opened a while later; it still works only once. */
const linkLasts = 3_600_000;
const sessionLasts = 30 * 24 * 3_600_000;
const sessionLabel = 'console';

/** Says who is calling: the owner by this run's key, a console by its session, an agent by its token. */
export class Access {
  readonly ownerKey = newSecret();
  readonly #ownerKeyHash = hashSecret(this.ownerKey);
  readonly #hub: Hub;
  /** When each unused link expires, by the hash of its code. */
  readonly #links = new Map<string, number>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  identify(secret: string): Caller | undefined {
    const { tokens, directory } = this.#hub;
    const token = tokens.verify(secret);
    if (token)
      return hasExpired(token) ? undefined : { party: directory.get(token.partyId), rights: token.rights };
    return hashSecret(secret) === this.#ownerKeyHash
      ? { party: directory.human, rights: ['owner'] }
      : undefined;
  }

  newLinkCode(): string {
    for (const [hash, expires] of this.#links) if (expires < Date.now()) this.#links.delete(hash);
    const code = newSecret();
    this.#links.set(hashSecret(code), Date.now() + linkLasts);
    return code;
  }

  async openSession(code: string): Promise<string> {
    const expires = this.#links.get(hashSecret(code)) ?? 0;
    this.#links.delete(hashSecret(code));
    if (expires < Date.now())
      throw new SconsoleError('link_expired', 'This link has been used or has expired.');
    const { store, tokens, directory } = this.#hub;
    return store.write(async (change) => {
      await tokens.revoke(change, hasExpired);
      return tokens.issue(change, directory.human.id, sessionLabel, ['owner', 'console']);
    });
  }
}

function hasExpired({ label, createdAt }: Token): boolean {
  return label === sessionLabel && createdAt + sessionLasts < Date.now();
}
