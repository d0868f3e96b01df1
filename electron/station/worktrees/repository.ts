import { resolve } from 'node:path';
import { SconsoleError } from '#shared/errors.ts';
import { succeeds, type Git } from './git.ts';

export interface Place {
  /** The top of the checkout. */
  repository: string;
  /** From there to the folder. */
  subfolder: string;
}

/** Where a folder lies in a repository from which a worktree can be made. */
export async function locateRepository(git: Git, folder: string): Promise<Place> {
  const repository = resolve(await git(folder, 'rev-parse', '--show-toplevel'));
  if (!(await succeeds(git(repository, 'rev-parse', '--verify', 'HEAD')))) {
    throw new SconsoleError('worktree_failed', `${repository} has no commit for a worktree to start from.`);
  }
  return { repository, subfolder: await git(folder, 'rev-parse', '--show-prefix') };
}

export function defaultBranch(agentName: string): string {
  return `sconsole/${agentName.replaceAll('.', '-')}`;
}

/** Also refuses what git would take for an option or for a shorthand, such as `-f` or `@{-1}`. */
export async function checkBranchName(git: Git, repository: string, branch: string): Promise<void> {
  const isPlain = !/^-|^(HEAD|@)$/.test(branch);
  if (isPlain && (await succeeds(git(repository, 'check-ref-format', `refs/heads/${branch}`)))) return;
  throw new SconsoleError('invalid_request', `"${branch}" cannot be the name of a branch.`, {
    remedy: 'Choose one such as fix/login.',
  });
}

/** A branch can be checked out in one place only. */
export async function checkBranchIsFree(git: Git, repository: string, branch: string): Promise<void> {
  const holder = await git(repository, 'branch', '--list', '--format=%(worktreepath)', '--', branch);
  if (!holder) return;
  throw new SconsoleError('worktree_failed', `The branch ${branch} is checked out in ${holder}.`, {
    remedy: 'Choose another branch.',
  });
}

/** Checks out a branch that exists here or on a remote, or else makes it from HEAD. Says whether it made it. */
export async function addWorktree(
  git: Git,
  repository: string,
  path: string,
  branch: string,
): Promise<boolean> {
  const refs = await git(repository, 'for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/remotes');
  const exists = refs
    .split('\n')
    .some((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '') === branch);
  await git(
    repository,
    'worktree',
    'add',
    '--quiet',
    ...(exists ? ['--', path, branch] : ['-b', branch, '--', path]),
  );
  return !exists;
}
