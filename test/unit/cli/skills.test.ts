import { readFileSync } from 'node:fs';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { agentCommands } from '../../../electron/cli/agent-commands.ts';
import { parseArguments } from '../../../electron/cli/command-line/arguments.ts';

test.each(['send-message', 'check-chatroom', 'check-mentions', 'end-turn'])(
  'the skill %s names itself, and its examples are real command lines',
  (name) => {
    const text = readFileSync(`build/skills/${name}/SKILL.md`, 'utf8');
    expect(parse(text.split('---')[1]!)).toEqual({ name, description: expect.any(String) });
    const examples = text.match(/(?<=^sconsole ).*?(?= <<|$)/gm) ?? [];
    expect(examples).not.toEqual([]);
    for (const [word, ...args] of examples.map((example) => split(example))) {
      const command = agentCommands.find((each) => each.name === word)!;
      expect(() => parseArguments(command, args)).not.toThrow();
    }
  },
);
