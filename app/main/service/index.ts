import type { Service, ServiceOptions } from './service-port.ts';
import { spawnWorker } from './spawn-worker.ts';

export async function startService(options: ServiceOptions): Promise<Service> {
  // The worker boots on another core while this thread loads the rest.
  const worker = spawnWorker(options.workerPath);
  worker.on('error', () => {});
  try {
    const { assembleService } = await import('./assemble.ts');
    return await assembleService(options, worker);
  } catch (error) {
    await worker.terminate();
    throw error;
  }
}
