import { EventEmitter } from 'node:events';

export const everyone = '*';

/** Tells waiting fetches to look again. It carries no data, and is all that requests share outside the database. */
export class Wakeups {
  readonly #events = new EventEmitter().setMaxListeners(0);

  wake(machineId: string): void {
    this.#events.emit(machineId);
  }

  subscribe(machineId: string, listener: () => void): () => void {
    this.#events.on(machineId, listener).on(everyone, listener);
    return () => void this.#events.off(machineId, listener).off(everyone, listener);
  }
}
