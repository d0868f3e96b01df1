import { EventEmitter } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { spawn, type IPty } from 'node-pty';
import type { Exit, TerminalSize } from '#shared/contracts/terminals.ts';
import { Mirror } from '../screen/mirror.ts';
import { endProcesses, terminalProcesses } from './end-processes.ts';
import { keepLastOutput } from './last-output.ts';
import { PtyInput } from './pty-input.ts';

export interface TerminalOptions {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  size: TerminalSize;
  scrollback: number;
}

interface TerminalEvents {
  /** Output that the mirror has just parsed, so a snapshot and what follows it always fit together. */
  output: [data: string];
  resize: [size: TerminalSize];
  exit: [exit: Exit];
  dispose: [];
}

/** A pty and its headless mirror. Output is parsed as it is read, so only the mirror sets the pace, and no viewer. */
export class Terminal extends EventEmitter<TerminalEvents> {
  readonly mirror: Mirror;
  readonly pid: number;
  /** Settles once the program has exited and left no process behind. */
  readonly ended: Promise<void>;
  exit: Exit | null = null;
  readonly input: PtyInput;
  readonly #pty: IPty;
  #open = true;
  #stopping: Promise<void> | undefined;
  /** Runs from a read until the next timers: the rest of a repaint may still be in the pty. */
  #reading: Promise<void> | undefined;

  constructor({ program, args, cwd, env, size, scrollback }: TerminalOptions) {
    super();
    this.setMaxListeners(0);
    this.#pty = spawn(program, args, { ...size, cwd, env, name: env.TERM });
    this.pid = this.#pty.pid;
    keepLastOutput(this.#pty);
    this.input = new PtyInput(this.#pty);
    // A program that keeps asking and never reads must not fill the host's memory with answers.
    const answer = (data: string): void => (this.input.backedUp ? undefined : this.write(data));
    this.mirror = new Mirror({ ...size, scrollback, answer });
    this.#pty.onData((data) => this.#receive(data));
    this.ended = new Promise((resolve) => {
      this.#pty.onExit(({ exitCode, signal }) => resolve(this.#exited(exitCode, signal)));
    });
  }

  /** Whether the screen is whole, and so fit to be judged. */
  get steady(): boolean {
    return !this.#reading && this.mirror.steady;
  }

  /** Waits for a gap between two reads, which even a flood has. */
  async betweenReads(): Promise<void> {
    await this.#reading;
  }

  write(data: string): void {
    if (this.#open) this.#pty.write(data);
  }

  resize(size: TerminalSize): void {
    try {
      if (this.#open) this.#pty.resize(size.cols, size.rows);
    } catch {
      // The pty closes a moment before the exit is reported.
    }
    this.mirror.resize(size.cols, size.rows);
    this.emit('resize', size);
  }

  async stop(): Promise<void> {
    if (this.#open) this.#stopping ??= this.#hangUp();
    await this.#stopping;
    await this.ended;
  }

  /** Call after `stop`. */
  dispose(): void {
    this.emit('dispose');
    this.removeAllListeners();
    this.mirror.dispose();
  }

  async #hangUp(): Promise<void> {
    const processes = terminalProcesses(this.pid, (this.#pty as IPty & { ptsName?: string }).ptsName);
    // With no process table, as on Windows, node-pty ends what is attached to the console.
    if (!processes.some(({ pid }) => pid === this.pid)) this.#pty.kill();
    await endProcesses(processes);
  }

  #receive(data: string): void {
    this.#reading ??= delay(0).then(() => (this.#reading = undefined));
    this.mirror.write(data);
    this.emit('output', data);
  }

  async #exited(code: number, signalNumber: number | undefined): Promise<void> {
    this.#open = false;
    const leftBehind = terminalProcesses(this.pid);
    const signal = signalNumber ? signalName(signalNumber) : null;
    this.exit = { code: signal ? null : code, signal, stopped: this.#stopping !== undefined };
    this.emit('exit', this.exit);
    await endProcesses(leftBehind);
  }
}

function signalName(signal: number): string {
  return Object.entries(constants.signals).find(([, number]) => number === signal)?.[0] ?? `signal ${signal}`;
}
