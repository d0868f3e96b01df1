/** In ms. The longest keeps a host's return after an outage prompt, at one cheap attempt in that time. */
const [firstRetry, longestRetry] = [200, 4000];

/** How long to wait after so many failures in a row. It varies, so that a team's hosts do not return in step. */
export function retryDelay(failures: number): number {
  return Math.min(longestRetry, firstRetry * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
}

/** Allows a burst, and beyond it a steady rate. */
export class Allowance {
  readonly #burstMs: number;
  readonly #msPerUnit: number;
  #paidUntil = -Infinity;

  constructor(burst: number, perSecond: number) {
    this.#msPerUnit = 1000 / perSecond;
    this.#burstMs = burst * this.#msPerUnit;
  }

  spend(units: number): void {
    this.#paidUntil = Math.max(this.#paidUntil, performance.now()) + units * this.#msPerUnit;
  }

  /** In ms, until what was spent is within the allowance again. */
  get delay(): number {
    return Math.max(0, this.#paidUntil - this.#burstMs - performance.now());
  }
}
