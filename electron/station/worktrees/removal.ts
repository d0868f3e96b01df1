import { existsSync } from 'node:fs';
import { SconsoleError } from '#shared/errors.ts';
import { readStatus, succeeds, type Git } from './git.ts';

export interface Checkout {
  path: string;
  repository: string;
  branch: string;
  /** Whether the branch was made for this worktree. */
  madeBranch: boolean;
}

/** How many of the files at stake a refusal names. */
const mostNamed = 20;

/** Returns the branch if it is kept. Only one that we made, and whose commits are all merged, goes too. */
export async function removeWorktree(git: Git, checkout: Checkout, discard: boolean): Promise<string | null> {
  const { path, repository, branch, madeBranch } = checkout;
  if (existsSync(path)) {
    if (!discard) await refuseToLoseWork(git, path);
    await git(repository, 'worktree', 'remove', ...(discard ? ['--force'] : []), '--', path);
  } else {
    await unregister(git, checkout);
  }
  const ref = `refs/heads/${branch}`;
  if (madeBranch && (await succeeds(git(repository, 'merge-base', '--is-ancestor', ref, 'HEAD')))) {
    await succeeds(git(repository, 'branch', '--delete', '--', branch));
  }
  return (await succeeds(git(repository, 'show-ref', '--verify', ref))) ? branch : null;
}

/** For a worktree whose folder is gone. Git may have pruned it already, or the repository be gone too. */
export async function unregister(git: Git, { repository, path }: Checkout): Promise<void> {
  await succeeds(git(repository, 'worktree', 'remove', '--', path));
}

async function refuseToLoseWork(git: Git, path: string): Promise<void> {
  const { files } = await readStatus(git, path);
  const stranded = await git(
    path,
    'log',
    '--format=commit %h (on no branch)',
    'HEAD',
    '--not',
    '--branches',
    '--remotes',
    '--tags',
    '--',
  );
  const atStake = [...stranded.split('\n').filter(Boolean), ...files];
  if (atStake.length === 0) return;
  const more = atStake.length > mostNamed ? `, and ${atStake.length - mostNamed} more` : '';
  throw new SconsoleError(
    'uncommitted_work',
    `${path} holds work that would be lost: ${atStake.slice(0, mostNamed).join(', ')}${more}.`,
  );
}
