import { writeSync } from 'node:fs';
import type { IPty } from 'node-pty';
import { codeOf } from '#shared/errors.ts';

/** What node-pty's public interface leaves out. On Windows it has no `_writeStream`. */
interface Internals {
  fd: number;
  _socket: { destroyed: boolean };
  _writeStream?: { write(data: string): void; dispose(): void };
}

/** In ms. Short while the program keeps reading, so that a long paste is quick; long once it has stopped. */
const shortestWait = 1;
const longestWait = 100;
/** Of input that the program has not read: several of the largest pastes, or an hour of typing. */
const mostWaiting = { bytes: 16 * 2 ** 20, writes: 20_000 };

/**
 * Takes over a pty's writing. node-pty's own writes later, from a thread, and while a program reads nothing
 * it retries without a pause, even once the descriptor is closed and may belong to something else.
 */
export class PtyInput {
  readonly #pty: Internals;
  #waiting: Buffer[] = [];
  #wait = shortestWait;

  constructor(pty: IPty) {
    this.#pty = pty as IPty & Internals;
    this.#pty._writeStream &&= { write: (data) => this.#write(data), dispose: () => (this.#waiting = []) };
  }

  /** Whether the pty is full of input that its program has not read. */
  get backedUp(): boolean {
    return this.#waiting.length > 0;
  }

  /** Whether so much waits that no more should be taken from anyone. */
  get overflowing(): boolean {
    const bytes = this.#waiting.reduce((sum, { length }) => sum + length, 0);
    return bytes > mostWaiting.bytes || this.#waiting.length > mostWaiting.writes;
  }

  #write(data: string): void {
    if (this.#waiting.push(Buffer.from(data)) === 1) this.#flush();
  }

  #flush(): void {
    try {
      for (let next = this.#waiting[0]; next && !this.#pty._socket.destroyed; next = this.#waiting[0]) {
        const written = writeSync(this.#pty.fd, next);
        this.#wait = shortestWait;
        if (written < next.length) this.#waiting[0] = next.subarray(written);
        else this.#waiting.shift();
      }
    } catch (error) {
      // Any other error means that the program has gone.
      if (codeOf(error) === 'EAGAIN') return this.#retry();
    }
    this.#waiting = [];
  }

  #retry(): void {
    setTimeout(() => this.#flush(), this.#wait).unref();
    this.#wait = Math.min(2 * this.#wait, longestWait);
  }
}
