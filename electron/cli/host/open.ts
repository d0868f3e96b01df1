import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export const open = defineCommand({
  name: 'open',
  summary: 'Print a fresh link to the console',
  details: 'A link works once, and whoever opens it can type into your agents’ terminals.',
  parameters: {},
  examples: ['open'],
  run: () => callAsOwner('POST /api/links', {}),
  text: ({ console_url }) => console_url,
});
