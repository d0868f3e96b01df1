import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import type { Presence } from '#shared/contracts/agents.ts';
import { SconsoleError } from '#shared/errors.ts';
import type { Party } from '../hub/identity/party.ts';
import { listBridges, openBridgesDatabase } from './database.ts';
import type { Surroundings } from './folder/folder-bridge.ts';
import { Folder } from './folder/folder.ts';
import { markedBridge, markerPath } from './folder/marker.ts';
import { VolumeBridge } from './volume/volume-bridge.ts';

export function bridgesDatabasePath(home: string): string {
  return join(home, 'bridges.db');
}

/** The folders that this host bridges. */
export class Bridges {
  readonly #surroundings: Surroundings;
  readonly #databasePath: string;
  readonly #bridges = new Map<string, VolumeBridge>();
  readonly #nudge = (): void => this.#bridges.forEach((bridge) => bridge.passes.soon());
  #database: Sqlite.Database | undefined;
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor({ home, ...surroundings }: Surroundings & { home: string }) {
    this.#surroundings = surroundings;
    this.#databasePath = bridgesDatabasePath(home);
  }

  async start(): Promise<void> {
    if (!existsSync(this.#databasePath)) return;
    const database = this.#open();
    for (const record of listBridges(database).filter(({ removed }) => !removed))
      this.#bridges.set(record.id, new VolumeBridge(this.#surroundings, database, record));
    this.#nudge();
  }

  list(): VolumeBridge[] {
    return [...this.#bridges.values()];
  }

  get(id: string): VolumeBridge {
    const bridge = this.#bridges.get(id);
    if (bridge) return bridge;
    throw new SconsoleError('not_found', `There is no bridge "${id}".`, {
      remedy: 'Run `sconsole bridge list` to see them.',
    });
  }

  /** Bridging a folder again, even one that has moved, carries on where its bridge left off. */
  addVolume(path: string): Promise<VolumeBridge> {
    return this.#inTurn(async () => {
      const folder = existingFolder(path);
      const id = this.#idFor(folder);
      const running = this.#bridges.get(id);
      if (running?.folder.root === folder) return running.setUp().then(() => running);
      await running?.passes.stop();
      const record = {
        id,
        kind: 'volume',
        folder,
        adopted: running ? 1 : 0,
        removed: running ? 0 : 1,
      } as const;
      const bridge = new VolumeBridge(this.#surroundings, this.#open(), record);
      this.#bridges.set(id, bridge);
      try {
        await bridge.setUp();
        return bridge;
      } catch (error) {
        if (running) throw error;
        this.#bridges.delete(id);
        await bridge.remove();
        throw error;
      }
    });
  }

  remove(id: string): Promise<void> {
    return this.#inTurn(async () => {
      await this.get(id).remove();
      this.#bridges.delete(id);
      this.#surroundings.changed();
    });
  }

  /** Of an agent that came in through a bridge. */
  presenceOf(agent: Party): Presence {
    return (
      this.#working()
        .find(({ members }) => members.isOwn(agent))
        ?.members.presenceOf(agent) ?? 'offline'
    );
  }

  /** Whether an agent's mail is written to a folder in which that agent shows signs of life. */
  attends(agent: Party): boolean {
    return this.#working().some(
      ({ members }) => members.speaksFor(agent) && members.presenceOf(agent) === 'external',
    );
  }

  /** For each bridge that needs the human, the Unix ms since which it has. */
  troubles(): number[] {
    return this.list().flatMap((bridge) => bridge.troubleSince() ?? []);
  }

  async close(): Promise<void> {
    this.#surroundings.hub.events.off('mail', this.#nudge).off('directory', this.#nudge);
    await Promise.all(this.list().map((bridge) => bridge.passes.stop()));
    await this.#lastChange;
    this.#bridges.clear();
    this.#database?.close();
  }

  #working(): VolumeBridge[] {
    return this.list().filter((bridge) => !bridge.paused);
  }

  #idFor(folder: string): string {
    const marked = markedBridge(new Folder(folder));
    const records = existsSync(this.#databasePath) ? listBridges(this.#open()) : [];
    const known = records.find((record) => (marked ? record.id === marked : record.folder === folder));
    const isCopy = known && known.folder !== folder && markedBridge(new Folder(known.folder)) === marked;
    if (marked && (!known || isCopy)) {
      const holder = known ? `the bridge of ${known.folder}` : "another Sconsole's bridge";
      throw new SconsoleError('name_taken', `${folder} is marked as belonging to ${holder}.`, {
        remedy: `A folder has one bridge. Remove that one, or delete ${markerPath} from this folder.`,
      });
    }
    return known?.id ?? `br_${randomBytes(6).toString('hex')}`;
  }

  #open(): Sqlite.Database {
    if (this.#database) return this.#database;
    this.#database = openBridgesDatabase(this.#databasePath);
    this.#surroundings.hub.events.on('mail', this.#nudge).on('directory', this.#nudge);
    return this.#database;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#lastChange.then(work);
    this.#lastChange = result.catch(() => undefined);
    return result;
  }
}

function existingFolder(path: string): string {
  if (!isAbsolute(path))
    throw new SconsoleError('invalid_request', `"${path}" is not a full path.`, {
      remedy: 'Give the whole path.',
    });
  if (existsSync(path) && statSync(path).isDirectory()) return realpathSync(path);
  throw new SconsoleError('invalid_request', `${path} is not a folder.`, {
    remedy: 'Create or mount it, or check the path.',
  });
}
