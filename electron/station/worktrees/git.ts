import { execFile } from 'node:child_process';
import { codeOf, SconsoleError } from '#shared/errors.ts';
import type { Environment } from '../adapters/adapter.ts';

/** In ms. Checking out a large repository takes minutes; a git that hangs must still end. */
const patience = 600_000;
/** In bytes of output: room for some 500,000 changed files. */
const mostOutput = 64 * 2 ** 20;

/** Set inside a git hook, where they would turn every command on that hook's repository. */
const redirections = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

/** Runs git in a folder and gives its output. A failure carries git's own words. */
export type Git = (folder: string, ...words: string[]) => Promise<string>;

export function gitWith(environment: () => Promise<Environment>, signal?: AbortSignal): Git {
  return async (folder, ...words) => {
    const env = Object.fromEntries(
      Object.entries(await environment()).filter(([name]) => !redirections.test(name)),
    );
    // With no optional locks, a look at the status never makes the agent's own `git commit` fail.
    const command = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-C', folder, ...words];
    const options = { env, signal, timeout: patience, maxBuffer: mostOutput, windowsHide: true };
    return new Promise((resolve, reject) => {
      execFile('git', command, options, (error, output, complaint) => {
        if (!error) return resolve(output.replace(/\n$/, ''));
        const cause =
          codeOf(error) === 'ENOENT'
            ? 'git is not installed.'
            : `git says: ${complaint.trim() || error.message}`;
        reject(new SconsoleError('worktree_failed', cause.replace(/\.?$/, '.')));
      });
    });
  };
}

export function succeeds(command: Promise<unknown>): Promise<boolean> {
  return command.then(
    () => true,
    () => false,
  );
}

export interface Status {
  branch: string | null;
  /** Uncommitted and untracked, by path. */
  files: string[];
}

export async function readStatus(git: Git, folder: string): Promise<Status> {
  const everything = ['--untracked-files=all', '--ignore-submodules=none', '--no-renames'];
  // Named outright: if the worktree lost its link, git would report on some repository above it.
  const changes = await git(folder, '--git-dir=.git', 'status', '--porcelain', '-z', ...everything);
  const branch = await git(folder, 'branch', '--show-current');
  const entries = changes.split('\0').filter(Boolean);
  return { branch: branch || null, files: entries.map((entry) => entry.slice('XY '.length)) };
}
