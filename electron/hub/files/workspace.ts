import { lstat, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SconsoleError } from '#shared/errors.ts';
import { Turns } from '#shared/turns.ts';
import { ifDiskFull } from '../../storage/full-disk.ts';
import type { Blobs } from './blobs.ts';
import type { Catalogue, Version } from './catalogue.ts';
import { consume, digestOf, moveDurably, openOrdinary, type Digest, type OpenFile } from './disk.ts';
import { isTaken, namesIn, sight, sightingOf, spellingIn, type Sighting } from './folder.ts';

/** A file's versions, latest first. The first is the file in the folder. */
export type History = [Version, ...Version[]];

/** A folder that people may change by hand, and its earlier versions. Use it only inside `inTurn`. */
export class Workspace {
  readonly id: number;
  /** In bytes, earlier versions included, as last seen. */
  stored = 0;
  /** In bytes: what the uploads under way have sent. */
  arriving = 0;
  readonly #folder: string;
  readonly #catalogue: Catalogue;
  readonly #earlier: Blobs;
  readonly #turns = new Turns();

  constructor(id: number, folder: string, catalogue: Catalogue, earlier: Blobs) {
    this.id = id;
    this.#folder = folder;
    this.#catalogue = catalogue;
    this.#earlier = earlier;
  }

  inTurn<T>(step: () => Promise<T>): Promise<T> {
    return this.#turns.take(step);
  }

  /** The current version of each file, by name. It adopts what was added or edited by hand. */
  async survey(): Promise<Version[]> {
    const known = await this.#catalogue.read();
    const current = (await this.#adopt(await namesIn(this.#folder), known)).map(([latest]) => latest);
    this.stored = [...current, ...known.filter(isEarlier)].reduce((sum, { size }) => sum + size, 0);
    return current;
  }

  async history(asked: string): Promise<History> {
    const history = await this.#find(await spellingIn(this.#folder, asked));
    if (!history) throw this.#noFile(asked);
    return history;
  }

  async open(version: Version): Promise<OpenFile> {
    if (isEarlier(version)) return this.#earlier.open(version.sha256 ?? '');
    const file = await openOrdinary(join(this.#folder, version.name), version.sha256);
    if (!file) throw this.#noFile(version.name);
    return file;
  }

  /** Moves a whole file in as the latest version of a name. The same bytes again make no new version. */
  async put(asked: string, path: string, { sha256 }: Digest, uploaderId: number | null): Promise<Version> {
    const name = await spellingIn(this.#folder, asked);
    const current = (await this.#find(name))?.[0];
    if (!current && (await isTaken(this.#folder, name))) {
      throw new SconsoleError(
        'name_taken',
        `"${name}" is a folder, a link or a special file in this workspace.`,
      );
    }
    const before = await this.#catalogue.read(name);
    const repeated = current?.sha256 === sha256;
    const latest: Version = {
      ...sightingOf(name, await lstat(path, { bigint: true })),
      workspace: this.id,
      version: repeated ? current.version : nextVersion(before),
      sha256,
      uploader_id: uploaderId,
    };
    try {
      const outgoing = current && !repeated ? [await this.#setAside(current)] : [];
      // Before the move: after a crash between the two, `tidy` takes the record back.
      await this.#catalogue.write([[name, [latest, ...outgoing, ...before.filter(isEarlier)]]]);
      await moveDurably(path, join(this.#folder, name)).catch(async (error: unknown) => {
        await this.#catalogue.write([[name, before]]);
        throw error;
      });
    } catch (error) {
      await this.#freeAllBut(await this.#catalogue.read());
      throw error;
    }
    if (!repeated) this.stored += latest.size;
    return latest;
  }

  /** The bytes go before the record does, so that it works on a full disk. */
  async remove(asked: string): Promise<string> {
    const name = await spellingIn(this.#folder, asked);
    if (!(await sight(this.#folder, name))) throw this.#noFile(asked);
    await rm(join(this.#folder, name), { force: true });
    await this.#forget([name]);
    return name;
  }

  /** Frees the earlier versions of files that were removed by hand, and copies that a crash left. */
  async tidy(): Promise<void> {
    const present = new Set(await namesIn(this.#folder));
    const versions = await this.#catalogue.read();
    for (const name of new Set(versions.filter(isEarlier).map((version) => version.name)))
      await this.#takeBackUnmoved(name);
    const known = new Set(versions.map(({ name }) => name));
    await this.#forget([...known].filter((name) => !present.has(name)));
  }

  /** After a crash between the record of an upload and its move, the file in place is still the one before. */
  async #takeBackUnmoved(name: string): Promise<void> {
    const [latest, outgoing, ...earlier] = await this.#catalogue.read(name);
    const seen = await sight(this.#folder, name);
    if (!seen || !outgoing || latest?.stamp === seen.stamp) return;
    if (outgoing.size === seen.size && outgoing.modified_at === seen.modified_at)
      await this.#catalogue.write([[name, [{ ...outgoing, ...seen }, ...earlier]]]);
  }

  async #forget(names: string[]): Promise<void> {
    await this.#freeAllBut((await this.#catalogue.read()).filter(({ name }) => !names.includes(name)));
    await this.#catalogue.write(names.map((name) => [name, []]));
  }

  async #freeAllBut(versions: Version[]): Promise<void> {
    const wanted = new Set(versions.filter(isEarlier).map(({ sha256 }) => sha256));
    for (const sha256 of await this.#earlier.list())
      if (!wanted.has(sha256)) await this.#earlier.remove(sha256);
  }

  /** A copy, since whoever has the file open or linked could still change it. */
  async #setAside(current: Version): Promise<Version> {
    const digest = await consume(await this.open(current), (bytes) => this.#earlier.add(bytes));
    return { ...current, ...digest, stamp: null };
  }

  async #find(name: string): Promise<History | undefined> {
    return (await this.#adopt([name], await this.#catalogue.read(name)))[0];
  }

  async #adopt(names: string[], known: Version[]): Promise<History[]> {
    const byName = new Map<string, Version[]>();
    for (const version of known) byName.set(version.name, [...(byName.get(version.name) ?? []), version]);
    const histories: History[] = [];
    const changed: [string, History][] = [];
    for (const seen of await Promise.all(names.map((name) => sight(this.#folder, name)))) {
      if (!seen) continue;
      const versions = byName.get(seen.name) ?? [];
      const [recorded] = versions;
      const latest = recorded?.stamp === seen.stamp ? recorded : await this.#recognise(seen, versions);
      const history: History = [latest, ...versions.filter(isEarlier)];
      histories.push(history);
      if (latest !== recorded) changed.push([seen.name, history]);
    }
    await this.#catalogue.write(changed).catch(ifDiskFull);
    return histories;
  }

  /** A file that was only touched, or restored from a backup, is still the same version. */
  async #recognise(seen: Sighting, versions: Version[]): Promise<Version> {
    const [recorded] = versions;
    const mayBeSame = recorded?.stamp && recorded.sha256 && recorded.size === seen.size;
    const sha256 = mayBeSame ? (await consume(await this.open(recorded), digestOf)).sha256 : null;
    if (mayBeSame && sha256 === recorded.sha256) return { ...recorded, ...seen };
    return { ...seen, workspace: this.id, version: nextVersion(versions), sha256, uploader_id: null };
  }

  #noFile(name: string): SconsoleError {
    return new SconsoleError('not_found', `Workspace ${this.id} has no file "${name}".`, {
      remedy: `Run \`sconsole files ${this.id}\` to see its files.`,
    });
  }
}

function isEarlier({ stamp }: Version): boolean {
  return stamp === null;
}

function nextVersion([latest]: Version[]): number {
  return (latest?.version ?? 0) + 1;
}
