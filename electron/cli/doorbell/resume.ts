import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export const resume = defineCommand({
  name: 'doorbell resume',
  summary: 'Resume bells that the loop guard paused',
  parameters: { agent: { about: 'Only this agent’s (default: all)', place: 'positional' } },
  examples: ['doorbell resume', 'doorbell resume reviewer'],
  run: ({ agent }) => callAsOwner('POST /api/doorbell/resume', { agent }),
  text: (_, { agent }) => (agent ? `Resumed the bell of ${agent}.` : 'Resumed every paused bell.'),
});
