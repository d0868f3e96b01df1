import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { listing } from '../output/table.ts';

export const machines = defineCommand({
  name: 'team machines',
  summary: 'List the team’s machines',
  parameters: {},
  examples: ['team machines'],
  run: async () => (await callAsOwner('GET /api/team', {})).machines,
  text(listed) {
    const rows = listed.map(({ id, name, owner, online, this_machine }) => [
      id,
      this_machine ? `${name} (this one)` : name,
      owner,
      online ? 'online' : 'offline',
    ]);
    return listing(['ID', 'MACHINE', 'OWNER', 'STATE'], rows, 'This machine is not in a team.');
  },
});
