import type { Output } from '#shared/contracts/api.ts';
import { table } from '../output/table.ts';

export function credentialsText(credentials: Output<'POST /api/agents'>): string {
  return [
    `Tokens for ${credentials.address} (id ${credentials.instance_id}), shown only this once:`,
    table([
      ['Full', credentials.token],
      ['Send only', credentials.send_token],
      ['Read only', credentials.read_token],
    ]),
    'Give one to the agent as SCONSOLE_TOKEN, and the host’s URL as SCONSOLE_SERVER.',
  ].join('\n\n');
}
