import { defineConfig } from 'vitest/config';

// Time-outs only catch hangs: an install may fetch every package, and then build.
export default defineConfig({
  test: {
    include: ['test/package/*.test.ts'],
    testTimeout: 900_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    maxWorkers: 2,
    // The default reporter leaves out why a test was skipped.
    reporters: 'verbose',
  },
});
