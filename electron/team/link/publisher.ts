import type { Digest } from '#shared/contracts/parcels.ts';
import { linkLimits, type LinkCall, type LinkInput } from '#shared/contracts/team-link.ts';
import type { TeamOptions } from '../options.ts';
import { localListing } from './directory-entries.ts';

type Publication = LinkInput<'POST /team/publish'>;

const emptyDigest: Digest = { attention: [], requests: [], more: 0 };

/** Tells the team hub what has changed on this machine. */
export class Publisher {
  /** Local parties that the team hub left out, because another machine has their id. */
  clashes: number[] = [];
  readonly #options: TeamOptions;
  readonly #call: LinkCall;
  readonly #published = new Map<string, string>();
  #stale = true;

  constructor(options: TeamOptions, call: LinkCall) {
    this.#options = options;
    this.#call = call;
  }

  markStale(): void {
    this.#stale = true;
  }

  /** Makes the next publication a whole one. */
  reset(): void {
    this.#published.clear();
    this.#stale = true;
  }

  async publish(): Promise<void> {
    if (!this.#stale) return;
    this.#stale = false;
    try {
      await this.#publishChanged(this.#roster());
      // Apart, so that a large or refused digest does not keep an agent out of the directory.
      await this.#publishChanged({ digest: await this.#digest() });
    } catch (error) {
      this.reset();
      throw error;
    }
  }

  async #publishChanged(parts: Publication): Promise<void> {
    const changed = Object.entries(parts).filter(
      ([part, value]) => this.#published.get(part) !== JSON.stringify(value),
    );
    if (changed.length === 0) return;
    const publication: Publication = Object.fromEntries(changed);
    const { clashes } = await this.#call('POST /team/publish', publication);
    for (const [part, value] of changed) this.#published.set(part, JSON.stringify(value));
    if (!publication.listing || clashes.join() === this.clashes.join()) return;
    this.clashes = clashes;
    this.#options.changed();
  }

  #roster(): Publication {
    const { directory } = this.#options.hub;
    const listing = localListing(directory);
    const presence = listing.parties
      .filter(({ kind }) => kind === 'agent')
      .map(({ id }) => {
        const { state, ringable } = this.#options.presenceOf(directory.get(id));
        return { id, state, ringable };
      });
    return { listing, presence };
  }

  /** A digest holds mail, so it leaves this machine only if its owner has another to read it on. */
  async #digest(): Promise<Digest> {
    const { directory } = this.#options.hub;
    const wanted = directory
      .active()
      .some(({ machine }) => !machine.local && machine.owner.id === directory.machine.owner.id);
    return wanted ? trimmed(await this.#options.digest()) : emptyDigest;
  }
}

/** Leaves out the requests that do not fit. Those can still be decided on this machine. */
function trimmed(digest: Digest): Digest {
  let room = linkLimits.digestBytes - Buffer.byteLength(JSON.stringify(digest.attention)) - 1024;
  const requests = digest.requests.filter((request) => {
    const bytes = Buffer.byteLength(JSON.stringify(request));
    if (bytes > room) return false;
    room -= bytes;
    return true;
  });
  return { ...digest, requests, more: digest.more + digest.requests.length - requests.length };
}
