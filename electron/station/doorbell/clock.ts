/** The doorbell's only source of time, so that tests can drive it. */
export interface Clock {
  /** Monotonic, in ms. */
  now(): number;
  /** Unix ms. Only for what people read or choose, and for noticing that the machine slept. */
  wall(): number;
  /** Returns the function that cancels it. */
  after(ms: number, action: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => performance.now(),
  wall: () => Date.now(),
  after(ms, action) {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};
