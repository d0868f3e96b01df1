import { app } from 'electron';
import { messageOf } from '#shared/errors.ts';
import type { ConsoleWindow } from './console-window.ts';
import type { Words } from './words/words.ts';

const choices = ['wait', 'hostHere', 'quit'] as const;

/** Asks what to do without a host. `hostIsBack` withdraws the question. */
export async function askWhenHostIsGone(
  view: ConsoleWindow,
  words: Words,
  hostIsBack: AbortSignal,
  hostHere: () => Promise<void>,
): Promise<void> {
  let question = { message: words.hostGone, detail: words.hostGoneDetail };
  while (!hostIsBack.aborted) {
    const buttons = choices.map((choice) => words[choice]);
    const choice = choices[await view.ask({ ...question, buttons, signal: hostIsBack })];
    if (choice === 'quit') app.quit();
    if (choice !== 'hostHere') return;
    try {
      return await hostHere();
    } catch (error) {
      question = { message: words.cannotStart, detail: messageOf(error) };
    }
  }
}
