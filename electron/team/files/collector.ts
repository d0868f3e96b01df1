import type { Attachment } from '#shared/contracts/file-names.ts';
import type { HeldFile } from '#shared/contracts/team-link-files.ts';
import type { LinkCall } from '#shared/contracts/team-link.ts';
import { codeOf } from '#shared/errors.ts';
import type { TeamOptions } from '../options.ts';
import { pause, WakeFlag } from '../wake-flag.ts';
import type { Attachments } from './attachments.ts';

/** In ms. How often the team hub is asked unprompted, which is also when a failed fetch is tried again. */
const recheck = 300_000;
/** In ms. Gathers a burst of mail into one look. */
const gather = 200;

/** Fetches the attachments of mail that is not pending, and tells the team hub what it need no longer keep. */
export class Collector {
  readonly #options: TeamOptions;
  readonly #attachments: Attachments;
  readonly #call: LinkCall;
  readonly #work = new WakeFlag();
  #dueAt = 0;
  #seenSeq: number | undefined;
  #awaitsVerdict = false;

  constructor(options: TeamOptions, attachments: Attachments, call: LinkCall) {
    this.#options = options;
    this.#attachments = attachments;
    this.#call = call;
  }

  /** Call when the link comes up. */
  lookAgain(): void {
    this.#dueAt = 0;
    this.#work.raise();
  }

  async run(isOnline: () => boolean, signal: AbortSignal): Promise<void> {
    const { hub, logger } = this.#options;
    const onMail = (): void => this.#work.raise();
    const onVerdict = (): void => {
      if (this.#awaitsVerdict) this.lookAgain();
    };
    hub.events.on('mail', onMail).on('approvals', onVerdict);
    while (!signal.aborted) {
      try {
        if (isOnline() && ((await this.#hasNewMail()) || performance.now() >= this.#dueAt))
          await this.#collect();
      } catch (error) {
        if (!signal.aborted) logger.warn({ err: error }, 'Attachments could not be fetched.');
      }
      await this.#work.rest(recheck, signal);
      await pause(gather, signal);
    }
    hub.events.off('mail', onMail).off('approvals', onVerdict);
  }

  async #hasNewMail(): Promise<boolean> {
    const messages = this.#options.hub.store.db.selectFrom('messages').select('seq').limit(1);
    const since = this.#seenSeq;
    this.#seenSeq = (await messages.orderBy('seq', 'desc').executeTakeFirst())?.seq ?? 0;
    if (since === undefined) return true;
    const found = await messages
      .where('seq', '>', since)
      .where('channel', '=', 'team')
      .where('attachments', 'is not', null)
      .executeTakeFirst();
    return found !== undefined;
  }

  async #collect(): Promise<void> {
    const { hub, logger } = this.#options;
    this.#dueAt = performance.now() + recheck;
    // Until it is known, so that a verdict during this round is not missed.
    this.#awaitsVerdict = true;
    const waiting = await this.#call('POST /team/files/waiting', {});
    this.#awaitsVerdict = waiting.length > 0;
    if (waiting.length === 0) return;
    const { wanted, pending } = await this.#readMail();
    // Beyond this, files come only on demand, so that no sender fills the disk unasked.
    let room = hub.settings()['limits.workspaceBytes'] - (await this.#attachments.receivedBytes());
    for (const { stale, ...grant } of waiting.toReversed()) {
      const file = wanted.get(keyOf(grant));
      try {
        if (file && file.size <= room && !(await this.#attachments.has(grant))) {
          await this.#attachments.fetch(file, grant.from);
          room -= file.size;
        }
      } catch (error) {
        if (codeOf(error) === 'team_hub_away') throw error;
        logger.warn({ err: error }, 'An attachment could not be fetched.');
      }
      const unwanted = stale && !file && !pending.has(keyOf(grant));
      if (unwanted || (await this.#attachments.has(grant)))
        await this.#call('POST /team/files/release', grant);
    }
  }

  async #readMail(): Promise<Record<'wanted' | 'pending', Map<string, Attachment>>> {
    const { store, directory } = this.#options.hub;
    const rows = await store.db
      .selectFrom('messages')
      .innerJoin('deliveries', 'deliveries.message_seq', 'messages.seq')
      .select(['sender_id', 'attachments', 'approval'])
      .where('channel', '=', 'team')
      .where('attachments', 'is not', null)
      .where('approval', '!=', 'rejected')
      .execute();
    const named = { wanted: new Map<string, Attachment>(), pending: new Map<string, Attachment>() };
    for (const { sender_id, attachments, approval } of rows) {
      const from = directory.get(sender_id).machine.id;
      for (const file of JSON.parse(attachments ?? '[]') as Attachment[])
        named[approval === 'pending' ? 'pending' : 'wanted'].set(keyOf({ ...file, from }), file);
    }
    return named;
  }
}

function keyOf({ from, sha256, size }: HeldFile): string {
  return `${from} ${sha256} ${size}`;
}
