import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { agentName } from './parameters.ts';

export const remove = defineCommand({
  name: 'agent remove',
  summary: 'Retire a stopped agent',
  details: 'Its tokens end and its name is free again. Its mail and its worktree are kept.',
  parameters: { name: agentName },
  examples: ['agent remove reviewer'],
  run: ({ name }) => callAsOwner('DELETE /api/agents/:agent', { agent: name }),
  text: (_, { name }) => `Removed ${name}.`,
});
