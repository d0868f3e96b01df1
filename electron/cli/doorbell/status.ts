import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { harmlessJson } from '../output/harmless.ts';
import { listing, table } from '../output/table.ts';

export const status = defineCommand({
  name: 'doorbell status',
  summary: 'Show the switches, and why each agent is or is not being rung',
  parameters: {},
  examples: ['doorbell status'],
  async run() {
    const doorbell = await callAsOwner('GET /api/doorbell', {});
    const agents = await callAsOwner('GET /api/agents', {});
    return { doorbell, names: new Map(agents.map(({ instance_id, name }) => [instance_id, name])) };
  },
  text({ doorbell: { enabled, coordinator, unattended_until, agents }, names }) {
    const switches = table([
      ['Doorbell', enabled ? 'on' : 'off'],
      ['Coordinator', coordinator === null ? 'none' : (names.get(coordinator) ?? coordinator)],
      ['Loop guard', unattended_until ? `lifted until ${unattended_until}` : 'on'],
    ]);
    const rows = agents.map((bell) => [
      names.get(bell.instance_id) ?? bell.instance_id,
      bell.paused ? 'paused' : bell.enabled ? 'on' : 'off',
      bell.reason,
    ]);
    return `${switches}\n\n${listing(['AGENT', 'BELL', 'REASON'], rows, 'No agent has a terminal.')}`;
  },
  json: ({ doorbell }) => harmlessJson(doorbell),
});
