/** The practice agent: a terminal program with no AI that takes rings and answers mail. */
import { parseArgs } from 'node:util';
import { messageOf } from '#shared/errors.ts';
import { PracticeAgent } from './agent.ts';
import { keyReader } from './keys.ts';
import { render } from './view.ts';

// The alternate screen, bracketed paste, and no wrapping by the terminal.
const TAKE_TERMINAL = '\x1b[?1049h\x1b[?2004h\x1b[?7l\x1b]0;Practice agent\x07';
const RELEASE_TERMINAL = '\x1b[?7h\x1b[?2004l\x1b[?1049l\x1b[?25h\x1b]0;\x07';

function refuse(cause: string): never {
  console.error(`${cause}\nUsage: practice [--ask NAME]`);
  process.exit(2);
}

function agentToAsk(): string | undefined {
  try {
    return parseArgs({ options: { ask: { type: 'string' } } }).values.ask;
  } catch (error) {
    return refuse(messageOf(error));
  }
}

const { stdin, stdout } = process;
const name = agentToAsk();
if (!stdin.isTTY || !stdout.isTTY) refuse('The practice agent needs a terminal.');

let drawing: NodeJS.Immediate | null = null;
function drawSoon(): void {
  drawing ??= setImmediate(() => {
    drawing = null;
    const { frame, scrolled } = render(agent.scene, stdout.columns, stdout.rows);
    agent.scene.scrolled = scrolled;
    stdout.write(frame);
  });
}
const agent = new PracticeAgent(drawSoon);

stdout.write(TAKE_TERMINAL);
stdout.on('resize', drawSoon);
stdin.setRawMode(true).setEncoding('utf8');
stdin.on(
  'data',
  keyReader((key) => agent.press(key)),
);
stdin.on('end', () => process.exit(0));
process.on('exit', () => stdout.write(`${RELEASE_TERMINAL}The practice agent has quit.\r\n`));
if (name !== undefined) agent.askOnceStarted(name);
