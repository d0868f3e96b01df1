import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Attachment, FileRef } from '#shared/contracts/file-names.ts';
import { SconsoleError } from '#shared/errors.ts';
import type { Settings } from '#shared/settings.ts';
import type { Store } from '../storage/store.ts';
import { Blobs } from './blobs.ts';
import { Catalogue, type Version } from './catalogue.ts';
import { consume, makeFolder, spool, type Bytes, type Digest, type OpenFile } from './disk.ts';
import { workspacesIn } from './folder.ts';
import { checkNameLength, checkRoom } from './limits.ts';
import { Workspace } from './workspace.ts';

interface Wiring {
  home: string;
  store: Store;
  settings(): Settings;
  changed(): void;
}

export interface Upload {
  name: string;
  bytes: Bytes;
  /** What is known of its size before it arrives, so that a refusal can come early. */
  atLeast: number;
}

/** The upload store: this machine's workspaces, and the bytes that mail refers to. */
export class Files {
  /** Attached and shared files. Deleting a file from its workspace does not touch them. */
  readonly blobs: Blobs;
  readonly #wiring: Wiring;
  readonly #root: string;
  readonly #versionsRoot: string;
  readonly #versionsIncoming: string;
  #incoming: string;
  readonly #workspaces = new Map<number, Workspace>();

  constructor(wiring: Wiring) {
    this.#wiring = wiring;
    this.#root = join(wiring.home, 'agent_upload');
    this.#versionsRoot = join(wiring.home, 'file_store', 'versions');
    this.#incoming = this.#versionsIncoming = join(wiring.home, 'file_store', 'incoming');
    this.blobs = new Blobs(join(wiring.home, 'file_store', 'attached'), this.#incoming);
  }

  /** Clears away what an earlier run left unfinished. */
  async start(): Promise<void> {
    await makeFolder(this.#root);
    const [root, home] = await Promise.all([stat(this.#root), stat(this.#wiring.home)]);
    // A rename cannot cross disks, and agent_upload may be a mount of its own.
    if (root.dev !== home.dev) this.#incoming = join(this.#root, '.incoming');
    await rm(this.#incoming, { recursive: true, force: true });
    await this.blobs.sweep();
    for (const id of await workspacesIn(this.#versionsRoot)) {
      // A folder that cannot be read keeps its versions, and says what is wrong when it is used.
      await this.#with(id, (workspace) => workspace.tidy()).catch(() => undefined);
    }
  }

  async workspaces(): Promise<{ id: number; files: number; bytes: number }[]> {
    const all = [];
    for (const id of await workspacesIn(this.#root)) {
      const files = (await this.list(id)).length;
      if (files > 0) all.push({ id, files, bytes: this.#workspace(id).stored });
    }
    return all;
  }

  list(id: number): Promise<Version[]> {
    return this.#with(id, (workspace) => workspace.survey());
  }

  versions({ workspace: id, name }: FileRef): Promise<Version[]> {
    return this.#with(id, (workspace) => workspace.history(name));
  }

  open({ workspace: id, name, version }: FileRef): Promise<OpenFile & { name: string }> {
    return this.#with(id, async (workspace) => {
      const history = await workspace.history(name);
      const found = version === undefined ? history[0] : history.find((one) => one.version === version);
      if (found) return { name: found.name, ...(await workspace.open(found)) };
      throw new SconsoleError('not_found', `"${name}" has no version ${version}.`, {
        remedy: `Its latest is ${history[0].version}.`,
      });
    });
  }

  /** Keeps one version for good, whatever becomes of the file. */
  async pin(ref: FileRef): Promise<Attachment> {
    const file = await this.open(ref);
    const { name, size, sha256 } = file;
    if (sha256 && (await this.blobs.has(sha256))) {
      await file.handle.close();
      return { name, size, sha256 };
    }
    return { name, ...(await consume(file, (bytes) => this.blobs.add(bytes))) };
  }

  async upload(
    id: number,
    { name, bytes, atLeast }: Upload,
    uploaderId: number | null,
  ): Promise<Version & Digest> {
    const { settings, changed } = this.#wiring;
    const workspace = this.#workspace(id);
    checkNameLength(name);
    await this.list(id);
    checkRoom(settings(), id, workspace.stored, atLeast);

    // Uploads under way count against the quota, or many at once could fill the disk before any is refused.
    async function* metered(): Bytes {
      let size = 0;
      try {
        for await (const chunk of bytes) {
          checkRoom(settings(), id, workspace.stored + workspace.arriving - size, size + chunk.length);
          size += chunk.length;
          workspace.arriving += chunk.length;
          yield chunk;
        }
      } finally {
        workspace.arriving -= size;
      }
    }
    const version = await spool(this.#incoming, metered(), (path, digest) =>
      workspace.inTurn(async () => {
        checkRoom(settings(), id, workspace.stored, digest.size);
        return { ...(await workspace.put(name, path, digest, uploaderId)), ...digest };
      }),
    );
    changed();
    return version;
  }

  /** Resolves to the name as the folder spelt it. */
  async remove({ workspace: id, name }: FileRef): Promise<string> {
    const removed = await this.#with(id, (workspace) => workspace.remove(name));
    this.#wiring.changed();
    return removed;
  }

  #with<T>(id: number, step: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = this.#workspace(id);
    return workspace.inTurn(() => step(workspace));
  }

  #workspace(id: number): Workspace {
    const workspace =
      this.#workspaces.get(id) ??
      new Workspace(
        id,
        join(this.#root, String(id)),
        new Catalogue(this.#wiring.store, id),
        new Blobs(join(this.#versionsRoot, String(id)), this.#versionsIncoming),
      );
    this.#workspaces.set(id, workspace);
    return workspace;
  }
}
