import { basename } from 'node:path';
import {
  commandLine,
  listProcesses,
  readProcess,
  withDescendants,
  type ProcessEntry,
} from './process-table.ts';

/** Who would receive what is typed into a terminal. */
export type Foreground = 'agent' | 'other' | 'unknown';

const shells = /^-?(?:(?:ba|da|z|k|c|tc|fi|a|mk|xon)?sh|nu|pwsh|elvish)$/;

/** These pass input on to a terminal whose processes cannot be seen from here. */
const relays = /^(?:ssh|mosh(?:-client)?|docker|podman|kubectl|tmux|screen|zellij)\b/;

/** A program is named within its first few words: `node --flag /path/to/gemini`. */
const namingWords = 4;

/** Finds a terminal's agent among its processes, looking through shell wrappers. */
export class ForegroundCheck {
  readonly #rootPid: number;
  readonly #pattern: RegExp;
  #agent: ProcessEntry | undefined;
  #checkedBefore = false;

  constructor(rootPid: number, pattern: RegExp) {
    this.#rootPid = rootPid;
    this.#pattern = pattern;
  }

  check(): Foreground {
    const known = this.#agent && readProcess(this.#agent.pid);
    if (known && known.started === this.#agent?.started) return inForeground(known) ? 'agent' : 'other';

    const table = listProcesses();
    if (!table) return 'unknown';
    const root = table.find(({ pid }) => pid === this.#rootPid);
    if (!root) return 'other';
    const programs = withDescendants([root], table)
      .filter((entry) => entry.group === root.foregroundGroup && !entry.stopped)
      .map((entry) => ({ entry, words: commandLine(entry.pid).slice(0, namingWords) }))
      .filter(({ entry, words }) => !shells.test(entry.name) && !shells.test(basename(words[0] ?? '')));
    if (programs.some(({ entry }) => relays.test(entry.name) && entry === programs[0]?.entry))
      return 'unknown';

    // The deepest would be a tool that the agent runs, so take the first: parents come before children.
    const named = programs.find(({ entry, words }) =>
      [entry.name, ...words, ...words.map((word) => basename(word))].some((word) => this.#pattern.test(word)),
    );
    // An agent under another name is the program that the owner launched, but never whatever runs after it.
    // An interactive shell gives each program its own group: there it is what ran when the interface appeared.
    const launched = programs.find(
      ({ entry }) => !this.#checkedBefore || (!this.#agent && entry.group === this.#rootPid),
    );
    this.#checkedBefore = true;
    const agent = named ?? launched;
    if (!agent) return 'other';
    this.#agent = agent.entry;
    return 'agent';
  }
}

function inForeground(entry: ProcessEntry): boolean {
  // `exec bash` keeps the pid, so the name is looked at again.
  return !entry.stopped && entry.group === entry.foregroundGroup && !shells.test(entry.name);
}
