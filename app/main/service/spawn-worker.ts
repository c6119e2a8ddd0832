import { Worker } from 'node:worker_threads';

/** On a machine with much memory, V8 would otherwise let several times the live data pile up as garbage. */
const HEAP = { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 1500 };

export function spawnWorker(path: string | URL): Worker {
  // Electron does not support these limits.
  return new Worker(path, process.versions.electron ? {} : { resourceLimits: HEAP });
}
