import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { agentName } from './parameters.ts';

export const restart = defineCommand({
  name: 'agent restart',
  summary: 'Start an agent again as it was last started',
  parameters: { name: agentName },
  examples: ['agent restart reviewer'],
  run: ({ name }) => callAsOwner('POST /api/terminals/:agent/restart', { agent: name }),
  text: ({ name }) => `Restarted ${name}.`,
});
