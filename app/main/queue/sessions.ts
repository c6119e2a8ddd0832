import type { SavedSession, SessionStore } from './queue-port.ts';

/** The open sessions, mirrored from the store on the main thread. */
export class Sessions {
  readonly #store: SessionStore;
  readonly #byKey: Map<string, SavedSession>;
  /** Of failed uploads: kept for a retry, but no longer counted against the quota. */
  readonly #dormant = new Set<string>();

  constructor(store: SessionStore, saved: SavedSession[]) {
    this.#store = store;
    this.#byKey = new Map(saved.map((session) => [session.uploadKey, session]));
  }

  all(): SavedSession[] {
    return [...this.#byKey.values()];
  }

  get(uploadKey: string): SavedSession | undefined {
    return this.#byKey.get(uploadKey);
  }

  async save(session: SavedSession): Promise<void> {
    await this.#store.save(session);
    this.#byKey.set(session.uploadKey, session);
  }

  async remove(uploadKey: string): Promise<void> {
    if (!this.#byKey.has(uploadKey)) return;
    this.#dormant.add(uploadKey);
    await this.#store.remove(uploadKey);
    this.#byKey.delete(uploadKey);
    this.#dormant.delete(uploadKey);
  }

  setDormant(uploadKey: string, isDormant: boolean): void {
    if (isDormant && this.#byKey.has(uploadKey)) this.#dormant.add(uploadKey);
    else this.#dormant.delete(uploadKey);
  }

  /** The server does not count open uploads against the quota, so we do. */
  reservedBytes(connectionId: string, exceptKey: string): number {
    let bytes = 0;
    for (const { uploadKey, destination, size } of this.#byKey.values()) {
      if (
        uploadKey !== exceptKey &&
        destination.connectionId === connectionId &&
        !this.#dormant.has(uploadKey)
      )
        bytes += size;
    }
    return bytes;
  }
}
