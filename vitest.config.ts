import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    globalSetup: 'scripts/test-setup.ts',
    // Most tests wait on sockets and child processes, so two cores carry three files at once.
    maxWorkers: Math.min(6, availableParallelism() + 1),
    maxConcurrency: 8,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
