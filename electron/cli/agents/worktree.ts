import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { listing } from '../output/table.ts';
import { agentName } from './parameters.ts';

export const listWorktrees = defineCommand({
  name: 'agent worktree list',
  summary: 'List the agents’ git worktrees, with branch and changed files',
  parameters: {},
  examples: ['agent worktree list'],
  run: () => callAsOwner('GET /api/worktrees', {}),
  text: (worktrees) =>
    listing(
      ['AGENT', 'BRANCH', 'CHANGED', 'PATH'],
      worktrees.map(({ name, branch, changed, path }) => [name, branch ?? '(none)', changed ?? '?', path]),
      'No agent has a worktree. `sconsole agent start` makes one with --worktree.',
    ),
});

export const removeWorktree = defineCommand({
  name: 'agent worktree remove',
  summary: 'Remove a stopped agent’s git worktree',
  details:
    'It is refused while there is uncommitted or untracked work. Files that git ignores go with it. A branch with unmerged commits is always kept.',
  parameters: { name: agentName, discard: { about: 'Remove it even if work is lost', type: 'flag' } },
  examples: ['agent worktree remove fixer'],
  run: ({ name, discard }) => callAsOwner('POST /api/worktrees/:agent/remove', { agent: name, discard }),
  text: ({ path, kept_branch }) =>
    `Removed ${path}.${kept_branch ? ` The branch ${kept_branch} is kept.` : ''}`,
});
