import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { statusText } from './status-text.ts';

export const on = defineCommand({
  name: 'phone on',
  summary: 'Serve the console to your paired devices, over TLS',
  details: 'It stays on across restarts. An option that you leave out keeps its last value.',
  parameters: {
    listen: { about: 'The address to listen on; at first, every IPv4 address', label: 'ADDRESS' },
    port: {
      about: 'At first 58093; 0 takes any free port',
      type: 'integer',
      label: 'N',
      min: 0,
      max: 65_535,
    },
  },
  examples: ['phone on', 'phone on --listen 192.168.1.20 --port 8443'],
  run: ({ listen, port }) => callAsOwner('PUT /api/remote-console', { enabled: true, listen, port }),
  text: (status) => `${statusText(status)}\nPair a device with \`sconsole phone pair\`.`,
});

export const off = defineCommand({
  name: 'phone off',
  summary: 'Stop serving the console to devices',
  details: 'Their connections end at once. They stay paired, for when you turn it on again.',
  parameters: {},
  examples: ['phone off'],
  run: () => callAsOwner('PUT /api/remote-console', { enabled: false }),
  text: statusText,
});
