import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export const revoke = defineCommand({
  name: 'agent revoke',
  summary: 'Revoke a token',
  parameters: {
    id: {
      about: 'Its id, from `sconsole agent tokens`',
      label: 'TOKEN_ID',
      place: 'positional',
      required: true,
    },
  },
  examples: ['agent revoke TOKEN_ID'],
  run: ({ id }) => callAsOwner('DELETE /api/tokens/:id', { id }),
  text: (_, { id }) => `Revoked ${id}.`,
});
