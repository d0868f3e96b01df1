import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export const unattended = defineCommand({
  name: 'doorbell unattended',
  summary: 'Lift the loop guard for some hours',
  details: 'Agents can then keep waking each other, and spending tokens, with no human action.',
  parameters: {
    hours: {
      about: 'For how long; 0 restores the guard',
      type: 'number',
      place: 'positional',
      required: true,
    },
  },
  examples: ['doorbell unattended 8', 'doorbell unattended 0'],
  run: ({ hours }) => callAsOwner('POST /api/doorbell/unattended', { hours }),
  text: ({ unattended_until }) =>
    unattended_until ? `The loop guard is lifted until ${unattended_until}.` : 'The loop guard is on.',
});
