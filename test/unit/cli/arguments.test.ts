import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { start } from '../../../electron/cli/agents/start.ts';
import { parseArguments } from '../../../electron/cli/command-line/arguments.ts';
import { ack } from '../../../electron/cli/mail/ack.ts';
import { search } from '../../../electron/cli/mail/search.ts';
import { send } from '../../../electron/cli/mail/send.ts';
import { wait } from '../../../electron/cli/mail/wait.ts';

describe('arguments', () => {
  test('options may stand before, between or after the positionals', () => {
    expect(parseArguments(send, ['--no-ring', 'bob', '--subject=a b', 'hi', '--key', 'k'])).toEqual({
      to: 'bob',
      body: 'hi',
      subject: 'a b',
      key: 'k',
      no_ring: true,
    });
  });

  test.each([
    '- one\n- two',
    '--- a/file\n+++ b/file',
    '-1',
    '--force is broken',
    '- a-b -- c',
    '---',
    '-rf',
    '',
  ])('takes %j as a body, and as the value of an option', (text) => {
    expect(parseArguments(send, ['bob', text, '--subject', text])).toEqual({
      to: 'bob',
      body: text,
      subject: text,
    });
  });

  test('takes any text at all after --', async () => {
    await fc.assert(
      fc.property(fc.oneof(fc.string(), fc.constantFrom('--subject', '--', '-x', '--key=1')), (body) => {
        expect(parseArguments(send, ['bob', '--', body])).toEqual({ to: 'bob', body });
      }),
    );
  });

  test('keeps a command after -- whole, and gathers repeated options', () => {
    const args = ['a', '--profile', 'shell', '--env', 'A=1', '--env=B=2', '--', 'sh', '-c', '--', '--env'];
    expect(parseArguments(start, args)).toEqual({
      name: 'a',
      profile: 'shell',
      env: ['A=1', 'B=2'],
      command: ['sh', '-c', '--', '--env'],
    });
  });

  test('reads numbers and lists', () => {
    expect(parseArguments(wait, ['--timeout', '0.5'])).toEqual({ timeout: 0.5 });
    expect(parseArguments(ack, ['a', 'b'])).toEqual({ ids: ['a', 'b'] });
  });

  test.each([
    [send, ['bob'], 'BODY is missing'],
    [send, ['bob', 'two', 'words'], 'Unexpected argument "words"'],
    [send, ['bob', 'hi', '--subjcet', 'x'], 'Did you mean `--subject`?'],
    [send, ['bob', '--verbosity'], 'put `--` before it'],
    [send, ['bob', 'hi', '--subject'], '--subject needs a value'],
    [send, ['bob', 'hi', '--subject', '--no-ring'], '--subject needs a value'],
    [send, ['bob', 'hi', '--no-ring=false'], '--no-ring takes no value'],
    [wait, ['--timeout', 'soon'], '--timeout must be a number'],
    [wait, ['--timeout', '-1'], 'of at least 0'],
    [wait, ['--timeout', ''], '--timeout must be a number'],
    [search, ['x', '--limit', '1.5'], '--limit must be a whole number'],
    [start, ['a'], '--profile is missing'],
    [ack, [], 'ID is missing'],
  ])('names the mistake in case %#', (command, args, cause) => {
    expect(() => parseArguments(command, args)).toThrow(cause);
  });
});
