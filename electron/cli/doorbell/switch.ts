import { defineCommand, type Command } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export function switchCommand(position: 'on' | 'off'): Command {
  return defineCommand({
    name: `doorbell ${position}`,
    summary: `Turn the doorbell ${position}, for this machine or one agent`,
    details:
      'An agent is rung only while both its own switch and the machine’s are on. Mail arrives either way.',
    parameters: { agent: { about: 'Only for this agent', label: 'NAME' } },
    examples: [`doorbell ${position}`, `doorbell ${position} --agent reviewer`],
    run: ({ agent }) => callAsOwner('POST /api/doorbell/switch', { enabled: position === 'on', agent }),
    text({ enabled }, { agent }) {
      const caveat =
        position === 'on' && !enabled ? ' It is still off for this machine: run `sconsole doorbell on`.' : '';
      return `The doorbell is ${position} for ${agent ?? 'this machine'}.${caveat}`;
    },
  });
}
