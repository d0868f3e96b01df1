import { CommandError, defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export const revoke = defineCommand({
  name: 'team revoke',
  summary: 'Take a machine out of the team, or withdraw an invitation',
  details: 'It takes effect at once. Mail that waited for the machine fails, and its senders are told.',
  parameters: {
    id: {
      about:
        'A machine’s id or name from `sconsole team machines`, or an id from `sconsole team invitations`',
      place: 'positional',
      required: true,
    },
  },
  examples: ['team revoke old-laptop'],
  async run({ id }) {
    if (/^inv_[0-9a-f]{12}$/.test(id)) return callAsOwner('DELETE /api/team/invitations/:id', { id });
    const named = (await callAsOwner('GET /api/team', {})).machines.filter(({ name }) => name === id);
    if (named.length > 1) {
      const choices = named.map((machine) => `${machine.id} (${machine.owner})`).join(' or ');
      throw new CommandError('invalid_request', `Several machines are named ${id}. Give an id: ${choices}.`);
    }
    return callAsOwner('DELETE /api/team/machines/:id', { id: named[0]?.id ?? id });
  },
  text: (_, { id }) => `Revoked ${id}.`,
});
