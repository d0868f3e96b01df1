import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { WorktreeSummary } from '#shared/contracts/terminals.ts';
import { SconsoleError } from '#shared/errors.ts';
import type { Environment } from '../adapters/adapter.ts';
import { gitWith, readStatus, type Git } from './git.ts';
import { removeWorktree, unregister, type Checkout } from './removal.ts';
import {
  addWorktree,
  checkBranchIsFree,
  checkBranchName,
  defaultBranch,
  locateRepository,
} from './repository.ts';

export interface Worktree extends Checkout {
  agentId: number;
  name: string;
  /** Its agent has been removed. The next agent of that name in that repository takes it over. */
  orphaned?: true;
}

export interface WorktreesOptions {
  /** Holds the worktrees of a repository beside which no folder can be made. */
  spareFolder: string;
  environment(): Promise<Environment>;
  load(): Worktree[];
  save(worktrees: Worktree[]): void;
  /** Whether its branch and count are on show, and so must be kept current. */
  isShown(worktree: Worktree): boolean;
  changed(): void;
}

interface Wish {
  /** Undefined for an agent that is yet to be added. */
  agentId: number | undefined;
  name: string;
  cwd: string;
  branch: string | undefined;
}

/** In ms, between two rounds of `git status`. Shorter shows an edit sooner, and costs more processes. */
const shortestRest = 3000;
/** The rest is also this many times as long as the round, so that a huge repository cannot keep a core busy. */
const restFactor = 20;

/** The agents' git worktrees. One outlives its terminal and its agent, until the owner removes it. */
export class Worktrees {
  readonly #options: WorktreesOptions;
  readonly #git: Git;
  readonly #closed = new AbortController();
  readonly #seen = new Map<string, Pick<WorktreeSummary, 'branch' | 'changed'>>();
  #nextRound: NodeJS.Timeout | undefined;

  constructor(options: WorktreesOptions) {
    this.#options = options;
    this.#git = gitWith(options.environment, this.#closed.signal);
  }

  /** As last seen; it runs no git. */
  summaries(): WorktreeSummary[] {
    return this.#options.load().map(({ agentId, name, path, repository, branch }) => ({
      instance_id: agentId,
      name,
      path,
      repository,
      ...(this.#seen.get(path) ?? { branch, changed: null }),
    }));
  }

  /** Checks a wish and changes nothing. The function that it gives makes or reuses the worktree, and names the folder to work in. */
  async plan(wish: Wish): Promise<(agentId: number) => Promise<string>> {
    const git = this.#git;
    const { repository, subfolder } = await locateRepository(git, wish.cwd);
    const held = this.#heldFor(wish, repository);
    const branch = wish.branch ?? held?.branch ?? defaultBranch(wish.name);
    await checkBranchName(git, repository, branch);
    const isThere = held !== undefined && existsSync(held.path);
    if (held && !isThere) await unregister(git, held);
    if (!isThere) await checkBranchIsFree(git, repository, branch);

    return async (agentId) => {
      const path = held?.path ?? this.#freePath(repository, wish.name);
      const made = !isThere && (await addWorktree(git, repository, path, branch));
      const madeBranch = made || (held?.madeBranch ?? false);
      const worktree = { agentId, name: wish.name, path, repository, branch, madeBranch };
      this.#options.save([...this.#others(path), worktree]);
      this.#watch(0);
      const cwd = resolve(path, subfolder);
      // A folder with no tracked file is not checked out.
      mkdirSync(cwd, { recursive: true });
      return cwd;
    };
  }

  /** Returns the branch if it is kept. */
  async remove(path: string, discard: boolean): Promise<string | null> {
    const worktree = this.#options.load().find((each) => each.path === path);
    if (!worktree) throw new SconsoleError('not_found', `${path} has been removed already.`, { remedy: '' });
    const kept = await removeWorktree(this.#git, worktree, discard);
    this.#options.save(this.#others(path));
    this.#seen.delete(path);
    this.#options.changed();
    return kept;
  }

  orphan(agentId: number): void {
    const { load, save } = this.#options;
    save(load().map((each) => (each.agentId === agentId ? { ...each, orphaned: true } : each)));
  }

  async refresh(worktrees = this.#options.load()): Promise<void> {
    for (const { path, branch } of worktrees) {
      const status = await readStatus(this.#git, path).catch(() => undefined);
      const now = status
        ? { branch: status.branch, changed: status.files.length }
        : { branch, changed: null };
      const before = this.#seen.get(path);
      this.#seen.set(path, now);
      if (before?.branch !== now.branch || before.changed !== now.changed) this.#options.changed();
    }
  }

  close(): void {
    this.#closed.abort();
    clearTimeout(this.#nextRound);
  }

  #watch(delay: number): void {
    clearTimeout(this.#nextRound);
    if (this.#closed.signal.aborted || this.#options.load().length === 0) return;
    const round = async (): Promise<void> => {
      const began = performance.now();
      await this.refresh(
        this.#options.load().filter((each) => this.#options.isShown(each) || !this.#seen.has(each.path)),
      );
      this.#watch(Math.max(shortestRest, (performance.now() - began) * restFactor));
    };
    this.#nextRound = setTimeout(() => void round(), delay).unref();
  }

  #heldFor({ agentId, name, branch }: Wish, repository: string): Worktree | undefined {
    const all = this.#options.load();
    const held =
      all.find((each) => each.agentId === agentId) ??
      all.find((each) => each.orphaned && each.name === name && each.repository === repository);
    if (!held || (held.repository === repository && (branch ?? held.branch) === held.branch)) return held;
    throw new SconsoleError(
      'worktree_failed',
      `${name} already has a worktree, of ${held.repository} on the branch ${held.branch}.`,
      { remedy: `Remove it first with \`sconsole agent worktree remove ${name}\`.` },
    );
  }

  #others(path: string): Worktree[] {
    return this.#options.load().filter((each) => each.path !== path);
  }

  #freePath(repository: string, name: string): string {
    const parent = isWritable(dirname(repository)) ? dirname(repository) : this.#options.spareFolder;
    const first = join(parent, `${basename(repository)}.worktrees`, name);
    const isTaken = (path: string): boolean =>
      existsSync(path) || this.#options.load().some((each) => each.path === path);
    let path = first;
    for (let count = 2; isTaken(path); count++) path = `${first}-${count}`;
    return path;
  }
}

export function isWithin(worktree: string, folder: string): boolean {
  return `${folder}${sep}`.startsWith(`${worktree}${sep}`);
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
