import { z } from 'zod';
import { parcel as parcelSchema, teamMachine } from '#shared/contracts/parcels.ts';
import type { LinkInput, LinkOutput } from '#shared/contracts/team-link.ts';
import { codeOf } from '#shared/errors.ts';
import type { Hub } from '../../hub/hub.ts';
import { enqueue, type Outgoing } from '../../hub/relay/outbox.ts';
import { receiveParcels, type Arrived } from '../../hub/relay/receive.ts';
import { applyTeamDirectory, type TeamEntry } from '../../hub/relay/team-directory.ts';
import type { TeamOptions } from '../options.ts';
import type { LinkClient } from './client.ts';
import { readEntries, storedEntries } from './directory-entries.ts';
import { Allowance } from './pace.ts';
import { readable, type TeamView } from './team-view.ts';

type News = LinkOutput<'POST /team/fetch'>;

const arrival = z.object({ from: teamMachine, parcel: parcelSchema });
/** As much of a mail as a refusal needs. */
const refusable = z.object({
  from: teamMachine,
  parcel: parcelSchema.options[0].pick({ type: true, id: true, to: true }),
});

/** Parties are never deleted, so a team hub that keeps inventing them must run into a ceiling. */
const mostPartiesEver = 50_000;

export async function admission({ store, directory }: Hub): Promise<(partyId: number) => boolean> {
  const { known } = await store.db
    .selectFrom('parties')
    .select((eb) => eb.fn.countAll().as('known'))
    .executeTakeFirstOrThrow();
  return (id) => Number(known) < mostPartiesEver || directory.find(id) !== undefined;
}

/** Fetches from the team hub and applies what it says, no faster than this host allows. */
export class Intake {
  readonly #options: TeamOptions;
  readonly #client: LinkClient;
  readonly #view: TeamView;
  /** Each is a burst, then a rate a second: room for a day's backlog, but not for filling a core or the disk quickly. */
  readonly #allowances = {
    answers: new Allowance(100, 25),
    parcels: new Allowance(3000, 100),
    bytes: new Allowance(128 * 2 ** 20, 2 ** 20),
    directories: new Allowance(30, 2),
    newParties: new Allowance(2000, 50),
  };
  #confirm: number[] = [];
  #stamps: LinkInput<'POST /team/fetch'>['stamps'] = {};
  /** A directory that has dropped machines, kept until their last parcels have been applied. */
  #shrunk: TeamEntry[] | undefined;

  constructor(options: TeamOptions, client: LinkClient, view: TeamView) {
    this.#options = options;
    this.#client = client;
    this.#view = view;
  }

  /** In ms, until the next fetch is allowed. */
  get delay(): number {
    return Math.max(...Object.values(this.#allowances).map(({ delay }) => delay));
  }

  /** After a failure: the team hub may since have been restored, so nothing that it said before is relied on. */
  reset(): void {
    this.#confirm = [];
    this.#stamps = {};
    this.#view.takePresence([]);
  }

  /** Gives the team hub's addresses, if it named them. */
  async fetch(wait: boolean, signal: AbortSignal): Promise<string[] | undefined> {
    const { answers, bytes, parcels } = this.#allowances;
    answers.spend(1);
    const news = await this.#client.call(
      'POST /team/fetch',
      { confirm: this.#confirm, stamps: this.#stamps, wait: wait && !this.#shrunk },
      { signal, received: (size) => bytes.spend(size), retryWith: { confirm: [], stamps: {}, wait: false } },
    );
    parcels.spend(news.parcels.length);
    if (news.presence) this.#view.takePresence(news.presence.items);
    if (news.digests) this.#view.takeDigests(news.digests.items);
    if (news.directory) await this.#takeDirectory(news.directory.items);
    await this.#takeParcels(news.parcels);
    if (this.#shrunk && !news.more) {
      await this.#store(this.#shrunk);
      this.#shrunk = undefined;
    }
    this.#confirm = news.parcels.map(({ id }) => id);
    for (const name of ['directory', 'presence', 'digests'] as const) {
      const view = news[name];
      if (view) this.#stamps[name] = view.stamp;
    }
    if (news.presence || news.digests || news.directory) this.#options.changed();
    return news.directory && news.addresses;
  }

  async #takeDirectory(items: unknown[]): Promise<void> {
    const { directory } = this.#options.hub;
    const entries = readEntries(items, await admission(this.#options.hub));
    this.#allowances.directories.spend(1);
    this.#allowances.newParties.spend(
      entries.flatMap(({ parties }) => parties).filter(({ id }) => !directory.find(id)).length,
    );
    // Dropping a machine fails the mail that it has not confirmed, and its confirmations may be in this very answer.
    const leaving = storedEntries(directory).filter(({ id }) => !entries.some((entry) => entry.id === id));
    this.#shrunk = leaving.length > 0 ? entries : undefined;
    await this.#store([...leaving, ...entries]);
  }

  #store(entries: TeamEntry[]): Promise<void> {
    const { hub } = this.#options;
    return hub.store.write((change) => applyTeamDirectory(hub, change, entries));
  }

  async #takeParcels(items: News['parcels']): Promise<void> {
    if (items.length === 0) return;
    const { hub, logger } = this.#options;
    const admits = await admission(this.#options.hub);
    const arrivals: Arrived[] = [];
    const unusable: unknown[] = [];
    for (const item of items) {
      const read = arrival.safeParse(item).data;
      if (read && (read.parcel.type !== 'mail' || admits(read.parcel.sender.id))) arrivals.push(read);
      else unusable.push(item);
    }
    if (!(await this.#applies(arrivals))) {
      for (const one of arrivals) if (!(await this.#applies([one]))) unusable.push(one);
    }
    if (unusable.length === 0) return;
    logger.warn({ count: unusable.length }, 'Parcels from the team hub could not be used.');
    const refusals = readable(refusable, unusable).map(({ from, parcel }): Outgoing => ({
      machineId: from.id,
      parcel: { ...parcel, type: 'refusal', code: 'invalid' },
    }));
    await hub.store.write((change) => enqueue(hub, change, refusals));
  }

  /** False if the parcels are at fault. A fault of this machine's storage is thrown, so that they come again. */
  async #applies(arrivals: Arrived[]): Promise<boolean> {
    try {
      await receiveParcels(this.#options.hub, arrivals);
      return true;
    } catch (error) {
      if (/^SQLITE_(?!CONSTRAINT|TOOBIG)/.test(codeOf(error) ?? '')) throw error;
      if (arrivals.length === 1) this.#options.logger.warn({ err: error }, 'A parcel could not be applied.');
      return false;
    }
  }
}
