import { Worker } from 'node:worker_threads';
import type { Service, ServiceOptions } from './service-port.ts';

export async function startService(options: ServiceOptions): Promise<Service> {
  // The worker boots on another core while this thread loads the rest.
  const worker = new Worker(options.workerPath);
  worker.on('error', () => {});
  try {
    const { assembleService } = await import('./assemble.ts');
    return await assembleService(options, worker);
  } catch (error) {
    await worker.terminate();
    throw error;
  }
}
