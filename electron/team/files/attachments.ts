import { randomUUID } from 'node:crypto';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Attachment } from '#shared/contracts/file-names.ts';
import { teamId } from '#shared/contracts/parcels.ts';
import type { Content, HeldFile, Readers } from '#shared/contracts/team-link-files.ts';
import type { LinkCall } from '#shared/contracts/team-link.ts';
import { codeOf, SconsoleError } from '#shared/errors.ts';
import { Blobs } from '../../hub/files/blobs.ts';
import { ifAbsent, type Bytes, type OpenFile } from '../../hub/files/disk.ts';
import type { Hub } from '../../hub/hub.ts';

export interface FileLink {
  call: LinkCall;
  /** False if the bytes did not match their checksum. */
  upload(file: Content, open: () => Promise<OpenFile>): Promise<boolean>;
  download(file: HeldFile, keep: (bytes: Bytes) => Promise<void>): Promise<void>;
}

/** The id of the machine whose word an attachment is, or null for a file that was pinned here. */
export type Source = string | null;

/** A file can be freed between its upload and the next offer, but hardly twice. */
const mostOffers = 3;

/**
 * Moves attachments to and from the team hub. What another machine names is looked for only among what came from
 * that machine, so naming the checksum of a file that is here for another reason opens nothing.
 */
export class Attachments {
  readonly #hub: Hub;
  readonly #link: () => FileLink;
  readonly #folder: string;
  readonly #incoming: string;
  readonly #underWay = new Map<string, Promise<void>>();

  constructor(home: string, hub: Hub, link: () => FileLink) {
    this.#hub = hub;
    this.#link = link;
    this.#folder = join(home, 'file_store', 'received');
    this.#incoming = join(this.#folder, 'incoming');
  }

  /** Removes what a crash left half-fetched. */
  sweep(): Promise<void> {
    return rm(this.#incoming, { recursive: true, force: true });
  }

  /** Fetches it first if need be. The caller has checked that its reader may see what it is attached to. */
  async open(file: Attachment, source: Source): Promise<OpenFile> {
    if (source === null) return this.#hub.files.blobs.open(file.sha256);
    await this.fetch(file, source);
    return this.#receivedFrom(source).open(file.sha256);
  }

  has({ sha256, from }: HeldFile): Promise<boolean> {
    return this.#receivedFrom(from).has(sha256);
  }

  fetch(file: Attachment, from: string): Promise<void> {
    return this.#once(`fetch ${from} ${file.sha256} ${file.size}`, async () => {
      if (!(await this.has({ ...file, from }))) await this.#download(file, from, this.#receivedFrom(from));
    });
  }

  /** Fetches a file that takes room here only until it is closed. */
  async borrow(file: Attachment, from: string): Promise<OpenFile> {
    const folder = join(this.#incoming, randomUUID());
    try {
      const blobs = new Blobs(folder);
      await this.#download(file, from, blobs);
      return await blobs.open(file.sha256);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** What has been fetched and kept, for each machine that it came from. */
  async received(): Promise<Blobs[]> {
    const names = (await readdir(this.#folder).catch(ifAbsent)) ?? [];
    const machines = names.filter((name) => name !== 'incoming' && teamId.safeParse(name).success);
    return machines.map((id) => this.#receivedFrom(id));
  }

  /** Of all that has been fetched and kept. */
  async receivedBytes(): Promise<number> {
    let bytes = 0;
    for (const name of (await readdir(this.#folder, { recursive: true }).catch(ifAbsent)) ?? []) {
      const stats = await stat(join(this.#folder, name)).catch(ifAbsent);
      if (stats?.isFile()) bytes += stats.size;
    }
    return bytes;
  }

  /** Puts files on the team hub for these readers. `too_large`, `not_found` and `invalid_request` are final. */
  async put(files: Attachment[], source: Source, readers: Readers): Promise<void> {
    await this.putFor(files, source, () => this.#link().call('POST /team/files/offer', { files, readers }));
  }

  /** Makes a request of the team hub, and uploads what its answer names as missing, until that is nothing. */
  async putFor<Answer extends { missing: string[] }>(
    files: Attachment[],
    source: Source,
    ask: () => Promise<Answer>,
  ): Promise<Answer> {
    // First, because the team hub may hold these bytes from this machine for another reason than this source's word.
    for (const file of files) await this.#checkIsHere(file, source);
    for (let offers = 1; ; offers++) {
      const answer = await ask();
      if (answer.missing.length === 0) return answer;
      if (offers === mostOffers)
        throw new SconsoleError('team_hub_fault', 'The team hub does not keep the files that it is sent.');
      for (const file of files) if (answer.missing.includes(file.sha256)) await this.#upload(file, source);
    }
  }

  async #checkIsHere(file: Attachment, source: Source): Promise<void> {
    const { handle, size } = await this.open(file, source);
    await handle.close();
    if (size !== file.size) throw damaged(file);
  }

  #upload(file: Attachment, source: Source): Promise<void> {
    return this.#once(`upload ${file.sha256}`, async () => {
      const kept = await this.#link().upload(file, () => this.open(file, source));
      if (!kept) throw damaged(file);
    });
  }

  async #download(file: Attachment, from: string, into: Blobs): Promise<void> {
    const { name, size, sha256 } = file;
    const largest = this.#hub.settings()['limits.uploadBytes'];
    if (size > largest) {
      throw new SconsoleError(
        'too_large',
        `"${name}" is ${size} bytes, and this machine’s \`limits.uploadBytes\` is ${largest}.`,
        { remedy: 'Ask the owner to raise it.' },
      );
    }
    try {
      await this.#link().download({ from, sha256, size }, (bytes) => into.keep(bytes, file));
    } catch (error) {
      if (codeOf(error) === 'not_found') {
        throw new SconsoleError('not_found', `The team hub does not keep "${name}" for this machine.`, {
          remedy: 'Ask for it to be sent again.',
        });
      }
      if (codeOf(error) !== 'invalid_request') throw error;
      throw new SconsoleError(
        'team_hub_fault',
        `What the team hub sent for "${name}" does not match its size and checksum, so nothing was kept.`,
        { remedy: 'Tell the team hub’s owner.' },
      );
    }
  }

  #receivedFrom(machineId: string): Blobs {
    return new Blobs(join(this.#folder, teamId.parse(machineId)), this.#incoming);
  }

  /** Whoever wants a transfer that is under way waits for that one. */
  #once(key: string, transfer: () => Promise<void>): Promise<void> {
    const running = this.#underWay.get(key) ?? transfer().finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, running);
    return running;
  }
}

function damaged({ name }: Attachment): SconsoleError {
  return new SconsoleError('invalid_request', `The stored "${name}" does not match its size and checksum.`, {
    remedy: '',
  });
}
