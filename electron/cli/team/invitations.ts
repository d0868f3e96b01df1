import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { listing } from '../output/table.ts';

export const invitations = defineCommand({
  name: 'team invitations',
  summary: 'List unused invitations',
  details: 'Withdraw one with `sconsole team revoke`.',
  parameters: {},
  examples: ['team invitations'],
  run: () => callAsOwner('GET /api/team/invitations', {}),
  text: (unused) =>
    listing(
      ['ID', 'OWNER', 'EXPIRES'],
      unused.map(({ id, owner, expires_at }) => [id, owner, expires_at]),
      'There are no unused invitations.',
    ),
});
