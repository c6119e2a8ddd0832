import { join } from 'node:path';
import { codeOf } from '../worker/system-error.ts';
import { tryLock } from './lock.ts';

interface Running {
  url: string;
  token: string;
  close(): Promise<void>;
}

/** Runs in one process at a time. Others that share the settings use it at its saved address. */
export class BuiltInServer {
  readonly #directory: string;
  #running: Promise<Running> | undefined;
  #closed = false;

  constructor(settingsDirectory: string) {
    this.#directory = join(settingsDirectory, 'built-in-server');
  }

  /** Gives `undefined` while another process runs it. Links hold the port, so the last one is used if it is free. */
  async start(lastAddress: string | undefined): Promise<Running | undefined> {
    if (this.#running || this.#closed) return this.#running;
    const release = tryLock(`${this.#directory}.lock`);
    if (!release) return undefined;
    this.#running = this.#listen(Number(URL.parse(lastAddress ?? '')?.port) || undefined).then(
      (server) => ({ url: server.url, token: server.token, close: () => server.close().finally(release) }),
      (error: unknown) => {
        release();
        this.#running = undefined;
        throw error;
      },
    );
    return this.#running;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#running?.then((server) => server.close()).catch(() => {});
  }

  async #listen(port: number | undefined): Promise<Running> {
    const { startLocalServer } = await import('../local-server/index.ts');
    try {
      return await startLocalServer({ directory: this.#directory, port });
    } catch (error) {
      // Windows answers EACCES for a port in a range that it has reserved since.
      if (port === undefined || !['EADDRINUSE', 'EACCES'].includes(codeOf(error))) throw error;
      return this.#listen(undefined);
    }
  }
}
