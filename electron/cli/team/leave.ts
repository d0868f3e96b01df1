import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export const leave = defineCommand({
  name: 'team leave',
  summary: 'Leave the team, or close it if this host is its hub',
  details:
    'It works with the team hub away. Nothing is deleted; mail that is still queued fails, and its senders are told.',
  parameters: {},
  examples: ['team leave'],
  run: () => callAsOwner('POST /api/team/leave', {}),
  text: () => 'This machine has left the team. Its agents and their mail are as they were.',
});
