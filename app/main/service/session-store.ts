import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import { destinationSchema } from '../../shared/settings.ts';
import type { SavedSession, SessionStore } from '../queue/queue-port.ts';
import { stateError } from './disk.ts';
import { StoreFile, type StoreFormat, type StoreHost } from './store-file.ts';

const sessionSchema: z.ZodType<SavedSession> = z.looseObject({
  sessionId: z.string().min(1),
  uploadKey: z.string().min(1),
  path: z.string(),
  name: z.string(),
  size: z.int().nonnegative(),
  chunkSize: z.int().nonnegative(),
  sha256: z.string().nullable(),
  fingerprint: z.string(),
  destination: destinationSchema,
});

const SESSIONS_FORMAT: StoreFormat<{ sessions: SavedSession[] }> = {
  name: 'sessions',
  version: 1,
  read: (stored, sieve) => ({ sessions: sieve.list('sessions', sessionSchema, stored.sessions) }),
};

/** The uploads that are open on the server. Only the owner of the queue's directory writes here. */
export class SessionFile implements SessionStore {
  readonly #file: StoreFile<{ sessions: SavedSession[] }>;
  readonly #host: StoreHost;
  #sessions = new Map<string, SavedSession>();
  #unsaved = false;
  #lastWrite: Promise<void> = Promise.resolve();
  #nextWrite: Promise<void> | undefined;

  constructor(directory: string, host: StoreHost) {
    this.#file = new StoreFile(directory, SESSIONS_FORMAT, host);
    this.#host = host;
  }

  get all(): SavedSession[] {
    return [...this.#sessions.values()];
  }

  async open({ readOnly }: { readOnly?: boolean }): Promise<void> {
    const { sessions } = await this.#file.read();
    this.#sessions = new Map(sessions.map((session) => [session.uploadKey, session]));
    if (readOnly || !this.#file.isDamaged) return;
    await this.#write().catch((error) => this.#host.notify(stateError(error, this.#file.path).problem));
  }

  save(session: SavedSession): Promise<void> {
    this.#sessions.set(session.uploadKey, session);
    return this.#write();
  }

  async remove(uploadKey: string): Promise<void> {
    if (this.#sessions.delete(uploadKey) || this.#unsaved) await this.#write();
  }

  async close(): Promise<void> {
    await this.#lastWrite;
  }

  /** Every write replaces the whole file, so changes that come together share one. */
  #write(): Promise<void> {
    this.#unsaved = true;
    if (!this.#nextWrite) {
      this.#nextWrite = this.#lastWrite.then(async () => {
        await nextTurn();
        this.#nextWrite = undefined;
        await this.#file.write({ sessions: this.all });
        this.#unsaved = this.#nextWrite !== undefined;
      });
      this.#lastWrite = this.#nextWrite.catch(() => {});
    }
    return this.#nextWrite;
  }
}
