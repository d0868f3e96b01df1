import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { agentName } from './parameters.ts';

export const stop = defineCommand({
  name: 'agent stop',
  summary: 'End an agent’s processes; its mailbox stays',
  parameters: { name: agentName },
  examples: ['agent stop reviewer'],
  run: ({ name }) => callAsOwner('POST /api/terminals/:agent/stop', { agent: name }),
  text: ({ name }) => `Stopped ${name}.`,
});
