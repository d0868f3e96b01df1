import type { Exit } from '#shared/contracts/terminals.ts';
import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { agentName } from './parameters.ts';

export const screen = defineCommand({
  name: 'agent screen',
  summary: 'Show an agent’s screen, and how the doorbell judges it',
  parameters: { name: agentName },
  examples: ['agent screen reviewer'],
  run: ({ name }) => callAsOwner('GET /api/terminals/:agent/screen', { agent: name }),
  text: ({ text, state, exit }) => `${text.trimEnd()}\n\nState: ${state}${exit ? ` (${ending(exit)})` : ''}`,
});

function ending({ stopped, signal, code }: Exit): string {
  if (stopped) return 'stopped by its owner';
  return signal ? `ended by ${signal}` : `exited with code ${code}`;
}
