import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { statusText } from './status.ts';

export const on = defineCommand({
  name: 'containers on',
  summary: 'Serve agents in containers on further addresses',
  details:
    'These addresses serve agent routes only, without TLS, and stay on across restarts. `containers status` lists this machine’s container bridges.',
  parameters: {
    addresses: {
      about: 'IP addresses of this machine',
      type: 'list',
      place: 'positional',
      label: 'ADDRESS',
      required: true,
    },
    port: {
      about: 'At first the host’s own; 0 takes any free port',
      type: 'integer',
      label: 'N',
      max: 65_535,
    },
    tokenless: { about: 'Let whoever reaches these addresses upload with no token', type: 'flag' },
  },
  examples: ['containers on 172.17.0.1', 'containers on 10.88.0.1 --tokenless'],
  run: ({ addresses, port, tokenless = false }) =>
    callAsOwner('PUT /api/containers', { addresses, port, tokenless }),
  text: statusText,
});

export const off = defineCommand({
  name: 'containers off',
  summary: 'Stop serving containers',
  parameters: {},
  examples: ['containers off'],
  run: () => callAsOwner('PUT /api/containers', { addresses: [], tokenless: false }),
  text: statusText,
});
