import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { chooseBridge } from './choose.ts';
import { statusText } from './status-text.ts';

const parameters = {
  agent: { about: 'Its name or instance id', place: 'positional', required: true },
  bridge: { about: 'The folder or id of the bridge, if there are several' },
} as const;

export const link = defineCommand({
  name: 'bridge link',
  summary: 'Let a bridged folder speak for an agent of the console',
  details: 'Whoever can write to the folder can then send as that agent, and read and clear its mail.',
  parameters: { ...parameters, off: { about: 'End the link', type: 'flag' } },
  examples: ['bridge link api', 'bridge link api --off'],
  async run({ agent, bridge, off }) {
    const { id } = await chooseBridge(bridge, off ? agent : undefined);
    return callAsOwner('PUT /api/bridges/:id/agents/:agent', { id, agent, linked: !off });
  },
  text: statusText,
});

export const forget = defineCommand({
  name: 'bridge forget',
  summary: 'Remove a stale registration, and its agent',
  details: 'If it registers again, it gets its mailbox back.',
  parameters,
  examples: ['bridge forget 36'],
  async run({ agent, bridge }) {
    const { id } = await chooseBridge(bridge, agent);
    return callAsOwner('DELETE /api/bridges/:id/agents/:agent', { id, agent });
  },
  text: statusText,
});

export const renumber = defineCommand({
  name: 'bridge renumber',
  summary: 'Give a bridged agent a new instance id, when a team already uses its own',
  details: 'It keeps its name and mail, and its number in the folder: the bridge translates.',
  parameters,
  examples: ['bridge renumber 36'],
  async run({ agent, bridge }) {
    const { id } = await chooseBridge(bridge, agent);
    return callAsOwner('POST /api/bridges/:id/agents/:agent/renumber', { id, agent });
  },
  text: statusText,
});
