import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#shared/errors.ts';
import { sentences } from '#shared/sentences.ts';
import { harmless } from '../cli/output/harmless.ts';
import type { Key } from './keys.ts';
import { ask, readMail, runTyped, waitForAgent, type Show } from './mail.ts';
import type { Scene } from './view.ts';

/** Milliseconds that a turn lasts at least: long enough to be seen, short enough not to slow an exchange. */
const SHORTEST_TURN_MS = 400;
const SPINNER_FRAME_MS = 100;
/** Entries kept of the transcript. */
const TRANSCRIPT_LIMIT = 500;
const LONGEST_WAIT_SECONDS = 86_400;

const HELP = `ask            ask another agent a question
ask NAME TEXT  ask NAME your own question
inbox          read and answer my mail
run WORDS      run sconsole WORDS: run board
work SECONDS   be busy: no ring gets through
menu           show a permission menu
menu-box       the same, above a live box
ignore         leave mail alone, or stop that
exit           quit`;

const rings = new Set(Object.values(sentences).flatMap((kinds) => Object.values(kinds)));
const characters = new Intl.Segmenter();

function printable(text: string): string {
  return harmless(text).replaceAll('\t', '  ');
}

function milliseconds(seconds: string): number {
  if (Number(seconds) >= 0 && Number(seconds) <= LONGEST_WAIT_SECONDS) return Number(seconds) * 1000;
  throw new Error(`Give a number of seconds up to ${LONGEST_WAIT_SECONDS}, such as: work 10`);
}

/** What the practice agent does with keys and prompts. It calls `changed` when its scene needs drawing. */
export class PracticeAgent {
  readonly scene: Scene = {
    transcript: [],
    scrolled: 0,
    draft: '',
    working: null,
    menu: null,
    ignoring: false,
  };
  readonly #changed: () => void;
  readonly #queued: string[] = [];
  #turn: AbortController | null = null;

  constructor(changed: () => void) {
    this.#changed = changed;
    this.#show(
      'say',
      'I read and answer mail with the real sconsole command, so you can watch the doorbell work.',
    );
    this.#show('detail', 'Type ask to mail another agent, or help for more.');
  }

  askOnceStarted(name: string): void {
    this.#show('say', `I will ask ${name} a question once it has started.`);
    void this.#run(async (signal) => {
      await waitForAgent(name, signal);
      await ask(this.#show, name);
    });
  }

  press(key: Key): void {
    const { scene } = this;
    if (!this.#answerMenu(key) && scene.menu !== 'alone') this.#edit(key);
    this.#changed();
  }

  readonly #show: Show = (kind, text) => {
    const { scene } = this;
    scene.transcript = [...scene.transcript, { kind, text: printable(text) }].slice(-TRANSCRIPT_LIMIT);
    scene.scrolled = 0;
    this.#changed();
  };

  /** As in the real CLIs, a stray Enter or `1` approves: the accident that the doorbell must never cause. */
  #answerMenu(key: Key): boolean {
    if (!this.scene.menu) return false;
    const typed = key.name === 'text' ? key.text : '';
    const approved = key.name === 'enter' || typed === '1';
    if (!approved && key.name !== 'escape' && key.name !== 'interrupt' && typed !== '2') return false;
    this.scene.menu = null;
    this.#show('say', `The command was ${approved ? 'approved' : 'declined'}.`);
    this.#takeNext();
    return true;
  }

  #edit(key: Key): void {
    const { scene } = this;
    switch (key.name) {
      case 'text':
      case 'paste':
        scene.draft += printable(key.text.replaceAll(/\r\n?/g, '\n'));
        break;
      case 'backspace':
        scene.draft = scene.draft.slice(
          0,
          characters.segment(scene.draft).containing(scene.draft.length - 1)?.index,
        );
        break;
      case 'enter':
        if (scene.draft.trim() !== '') this.#queued.push(scene.draft.trim());
        scene.draft = '';
        this.#takeNext();
        break;
      case 'interrupt':
      case 'end-of-input':
        if (!this.#turn && scene.draft === '') process.exit(0);
        this.#turn?.abort();
        scene.draft = '';
        break;
      case 'escape':
        this.#turn?.abort();
        break;
      case 'clear':
        scene.draft = '';
        break;
      case 'up':
      case 'down':
        scene.scrolled = Math.max(0, scene.scrolled + (key.name === 'up' ? 1 : -1));
    }
  }

  #takeNext(): void {
    const prompt = this.#turn || this.scene.menu ? undefined : this.#queued.shift();
    if (prompt === undefined) return;
    this.#show('prompt', prompt);
    void this.#run((signal) => this.#obey(prompt, signal));
  }

  async #run(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { scene } = this;
    const { signal } = (this.#turn = new AbortController());
    scene.working = 0;
    const spinner = setInterval(() => {
      scene.working = (scene.working ?? 0) + 1;
      this.#changed();
    }, SPINNER_FRAME_MS);
    const report = (error: unknown): void =>
      this.#show('error', signal.aborted ? 'Stopped.' : messageOf(error));
    await Promise.all([work(signal).catch(report), sleep(SHORTEST_TURN_MS)]);
    clearInterval(spinner);
    this.#turn = scene.working = null;
    this.#changed();
    this.#takeNext();
  }

  async #obey(prompt: string, signal: AbortSignal): Promise<void> {
    const { scene } = this;
    const [, command, word, rest] = /^(\S+)(?:\s+(\S+))?(?:\s+(.+))?$/su.exec(prompt) ?? [];
    if (rings.has(prompt) && scene.ignoring)
      return this.#show('say', 'I heard the ring, and am ignoring it.');
    switch (rings.has(prompt) ? 'inbox' : command) {
      case 'inbox':
        return readMail(this.#show, signal);
      case 'ask':
        return ask(this.#show, word, rest);
      case 'run':
        return runTyped(this.#show, prompt.slice(command?.length), signal);
      case 'work':
        await sleep(milliseconds(word ?? '10'), null, { signal });
        return this.#show('say', 'Finished working.');
      case 'menu':
      case 'menu-box':
        scene.menu = command === 'menu' ? 'alone' : 'above-box';
        return;
      case 'ignore':
        scene.ignoring = !scene.ignoring;
        return this.#show(
          'say',
          scene.ignoring ? 'I will leave my mail alone.' : 'I will read my mail again.',
        );
      case 'help':
        return this.#show('say', HELP);
      case 'exit':
        return process.exit(0);
      default:
        return this.#show('say', 'I am a script and do not know that. Type help to see what I can do.');
    }
  }
}
