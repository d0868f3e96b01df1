import type { ContainerStatus } from '#shared/contracts/containers.ts';
import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { table } from '../output/table.ts';

export function statusText({ urls, tokenless, problem, suggested, upload_tokens }: ContainerStatus): string {
  const on = urls.length > 0;
  return table([
    ['Listener', on ? urls.join(' ') : 'off'],
    ...(on
      ? [['Uploads', tokenless ? 'need no token: whoever reaches this address can upload' : 'need a token']]
      : []),
    ...(problem ? [['Problem', problem]] : []),
    ...suggested.map(({ address, interface: name }) => ['Bridge', `${address} (${name})`]),
    ...upload_tokens.map(({ id, label }) => ['Upload token', `${id} (${label})`]),
  ]);
}

export const status = defineCommand({
  name: 'containers status',
  summary: 'Show the listener for containers, and the upload-only tokens',
  parameters: {},
  examples: ['containers status'],
  run: () => callAsOwner('GET /api/containers', {}),
  text: statusText,
});
