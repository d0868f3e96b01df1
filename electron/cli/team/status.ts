import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { statusText } from './status-text.ts';

export const status = defineCommand({
  name: 'team status',
  summary: 'Show this machine’s team, its link and what waits to go out',
  parameters: {},
  examples: ['team status'],
  run: () => callAsOwner('GET /api/team', {}),
  text: statusText,
});
