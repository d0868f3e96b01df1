import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export const revoke = defineCommand({
  name: 'phone revoke',
  summary: 'Revoke a paired device, at once',
  parameters: { id: { about: 'Its id, from `sconsole phone devices`', place: 'positional', required: true } },
  examples: ['phone revoke ID'],
  run: ({ id }) => callAsOwner('DELETE /api/remote-console/devices/:id', { id }),
  text: (_, { id }) => `Revoked ${id}.`,
});
