import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { listing } from '../output/table.ts';
import { statusText } from './status-text.ts';

export const devices = defineCommand({
  name: 'phone devices',
  summary: 'Show whether the remote console is on, and list its paired devices',
  parameters: {},
  examples: ['phone devices'],
  run: () => callAsOwner('GET /api/remote-console', {}),
  text(status) {
    const rows = status.devices.map(({ id, name, paired_at }) => [id, name, paired_at]);
    return `${statusText(status)}\n\n${listing(['ID', 'DEVICE', 'PAIRED'], rows, 'No device is paired.')}`;
  },
});
