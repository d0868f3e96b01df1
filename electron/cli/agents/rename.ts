import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { agentName } from './parameters.ts';

export const rename = defineCommand({
  name: 'agent rename',
  summary: 'Rename an agent; its id, tokens and mailbox stay',
  parameters: { name: agentName, new_name: { about: 'Its new name', place: 'positional', required: true } },
  examples: ['agent rename reviewer critic'],
  run: ({ name, new_name }) => callAsOwner('PUT /api/agents/:agent', { agent: name, name: new_name }),
  text: ({ address }, { name }) => `${name} is now ${address}.`,
});
