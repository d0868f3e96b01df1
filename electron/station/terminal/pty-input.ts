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
