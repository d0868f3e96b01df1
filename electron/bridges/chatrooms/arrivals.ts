import { setImmediate as breathe } from 'node:timers/promises';
import type { BadFiles } from '../folder/bad-files.ts';
import { onRollback } from '../folder/commit.ts';
import type { BadFile } from '../folder/folder.ts';
import { onceKey } from '../folder/send-once.ts';
import { faultOf, type Chatrooms } from './chatrooms.ts';
import { writeNotice } from './exports.ts';
import type { Version } from './journal.ts';
import { pathIn } from './layout.ts';
import { examine, listFiles, readText, type Reading, type RoomFile } from './reading.ts';

/** Files that are read between two turns of the event loop, and that share a commit. */
const batchSize = 50;
/** Bounds the copies that a flood leaves in the data folder. Further files wait in their rooms. */
const mostWaiting = 10_000;

/** Copies each new text of a message file into the journal at once, before a second post can overwrite it. */
export class Arrivals {
  readonly #chatrooms: Chatrooms;
  readonly #badFiles: BadFiles;
  /** By path: what each file looked like when it was last read with success. */
  readonly #stamps = new Map<string, string>();

  constructor(chatrooms: Chatrooms, badFiles: BadFiles) {
    this.#chatrooms = chatrooms;
    this.#badFiles = badFiles;
  }

  /** Gives the rooms. */
  async scan(adopting: boolean, stopping: () => boolean): Promise<string[]> {
    const { journal } = this.#chatrooms;
    const { rooms, files } = listFiles(this.#chatrooms, (path, fault) =>
      this.#badFiles.note(path, { fault }),
    );
    const changed = files.filter((file) => {
      const stamp = this.#stampOf(file);
      return this.#stamps.get(file.path) !== stamp && !this.#badFiles.isStillBad(file.path, stamp);
    });
    const hasRoom = (): boolean =>
      adopting || journal.where(({ state }) => state === 'waiting').length < mostWaiting;
    while (changed.length > 0 && hasRoom() && !stopping()) {
      journal.together(() => changed.splice(0, batchSize).forEach((file) => this.#take(file, adopting)));
      await breathe();
    }
    return rooms;
  }

  /** The hub would not have it. It is tried again when its file changes. */
  refuse(version: Version, fault: BadFile): void {
    const { room, name, modified, letter } = version;
    const path = pathIn(room, name);
    this.#chatrooms.journal.drop(version);
    const tell = (cause: string): Promise<boolean> => this.#answer(version, cause, letter?.from);
    this.#badFiles.note(path, { fault, modified, stamp: this.#stamps.get(path), tell });
    this.#stamps.delete(path);
  }

  #stampOf({ stats }: RoomFile): string {
    return `${stats.ino} ${stats.ctimeMs} ${stats.size} ${this.#chatrooms.hub.settings()['limits.messageBytes']}`;
  }

  #take(file: RoomFile, adopting: boolean): void {
    const chatrooms = this.#chatrooms;
    const { room, name, path, stats } = file;
    const lastProcessed = adopting ? (chatrooms.processed.get(room) ?? '') : undefined;
    let text: string | undefined;
    try {
      text = readText(chatrooms, path);
      if (text === undefined) return;
      const reading = examine(chatrooms, file, text, lastProcessed);
      if (reading) this.#queue(file, reading);
      this.#stamps.set(path, this.#stampOf(file));
      onRollback(() => this.#stamps.delete(path));
    } catch (error) {
      const fault = faultOf(error);
      if (lastProcessed !== undefined && name <= lastProcessed) chatrooms.unreadHistory.set(path, true);
      // These two can be put right with no change to the file.
      const lasting = !/`(?:from|attachments)`/.test(fault.message);
      const sender = /^from: *@?([^\s"']+)/im.exec(text ?? '')?.[1]?.toLowerCase();
      this.#badFiles.note(path, {
        fault,
        modified: stats.mtimeMs,
        stamp: lasting ? this.#stampOf(file) : undefined,
        tell: (cause) => this.#answer(file, cause, adopting ? undefined : sender),
      });
    }
  }

  #queue({ room, name, path, stats }: RoomFile, { revises, ...reading }: Reading): void {
    const { journal, unreadHistory } = this.#chatrooms;
    const fresh = { ...reading, modified: stats.mtimeMs };
    // One that has an author may have reached the hub just before a crash, so it is not replaced.
    if (revises?.letter && revises.author === null) return journal.change(revises, fresh);
    for (const earlier of journal.at(room, name).filter(({ overwritten }) => !overwritten))
      journal.change(earlier, { overwritten: revises ? 'mended' : 'due' });
    journal.add({ ...fresh, room, name, state: 'waiting', seq: null, author: null, overwritten: null });
    unreadHistory.set(path, undefined);
  }

  /** The bot says what is wrong, in the file's room. False if it must be tried again. */
  async #answer(
    { room, name }: Pick<RoomFile, 'room' | 'name'>,
    cause: string,
    sender: string | undefined,
  ): Promise<boolean> {
    const { id, hub, project, members, roomFolders } = this.#chatrooms;
    const agent = sender === undefined ? undefined : members.called(sender);
    const { projects } = hub;
    const key = onceKey(id, 'bad', pathIn(room, name), cause);
    const text = {
      subject: `Not taken in: ${name}`,
      content: `\`${name}\` was left as it is, and nothing was posted. ${cause}`,
    };
    try {
      // In a shared project only the team hub speaks as the bot, so there the answer is just a file.
      if (projects.isShared(project)) {
        await writeNotice(this.#chatrooms, room, key, { ...text, mentions: agent ? [agent] : [] });
        return true;
      }
      const receipt = await projects.authority(project).post(hub.directory.bot, {
        ...text,
        room,
        type: 'message',
        mentions: agent ? [String(agent.id)] : [],
        mereNames: true,
        channel: 'hub',
        key,
      });
      roomFolders.set(receipt.room, roomFolders.get(receipt.room) ?? room);
      return true;
    } catch (error) {
      // A room that cannot be posted to is no reason to go on trying, but a folder that cannot be written is.
      return faultOf(error) !== error;
    }
  }
}
