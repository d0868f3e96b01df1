/** Runs steps one after another, whether or not the earlier ones failed. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<T>(step: () => Promise<T>): Promise<T> {
    const result = this.#last.then(step);
    this.#last = result.catch(() => undefined);
    return result;
  }

  /** Resolves when the steps taken so far have ended. */
  async ended(): Promise<void> {
    await this.#last;
  }
}
