import type { AppEvent, Call, Handlers, HOST_COMMANDS, Input } from '../../shared/contract.ts';
import type { Result } from '../../shared/problem.ts';
import type { Logger } from '../s5w/logger.ts';

/** The options of electron-store that the service uses. */
export interface StoreOptions {
  cwd: string;
  name: string;
  configFileMode: number;
  deserialize: (text: string) => Record<string, unknown>;
}

/** Assigning `store` replaces the whole file, atomically and durably. */
export interface Store {
  store: Record<string, unknown>;
}

export type OpenStore = (options: StoreOptions) => Store | Promise<Store>;

/** Electron's `safeStorage`. `encrypt` and `decrypt` reject while the keychain is locked. */
export interface Keychain {
  available(): Promise<boolean>;
  encrypt(text: string): Promise<Uint8Array>;
  decrypt(encrypted: Buffer): Promise<{ result: string; shouldReEncrypt: boolean }>;
}

/**
 * Laid over the saved connection with this id, or standing alone when there is none. Never saved.
 * A saved token is used only with the address that it was saved for.
 */
export interface ConnectionOverride {
  id: string;
  /** As typed. */
  address?: string;
  token?: string;
  allowPlainHttp?: boolean;
}

export interface QueueOptions {
  directory: string;
  /**
   * `all` runs the whole backlog and `added` only what is added or acted on from now on. `none` runs nothing.
   * `added` is also how to cancel uploads without starting the others.
   */
  runs: 'all' | 'added' | 'none';
  /** With `runs: 'none'`: takes no lock, so it works beside the owner, and refuses commands that change the queue. */
  readOnly?: boolean;
  /** Called once if another process owns the folder. The start goes on when that one has ended. */
  onWaitingForLock?: (owner: { pid: number | null }) => void;
}

export interface ServiceOptions {
  /** Holds `settings.json`, the logs and the built-in server's files. Processes may share it. */
  settingsDirectory: string;
  /** Left out, there is no lock and no queue: only app and remote commands work. */
  queue?: QueueOptions;
  /** `out/worker/worker.cjs`, or `app/main/worker/main.ts`. */
  workerPath: string | URL;
  /** The desktop passes `(options) => new ElectronStore(options)`. The default is `conf`, in the same format. */
  openStore?: OpenStore;
  keychain?: Keychain;
  /** The system's proxy for an address, as a URL such as `http://proxy:3128`, or `null` for none. */
  resolveProxy?: (url: string) => Promise<string | null>;
  connectionOverride?: ConnectionOverride;
  /** Replaces the saved limit, timetable and "pause all". */
  paceOverride?: { limit: number | null };
  /**
   * For a host that shows the window: runs the saved watches, image presets and "copy the link when done",
   * and keeps each connection's check fresh. Without it the service asks the server only what it is told to.
   */
  interactive?: boolean;
  host?: Handlers<typeof HOST_COMMANDS>;
  /** Ends the wait for the lock: `startService` then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export type StreamUpload = Pick<Input<'queue.add'>, 'destination' | 'image'> & { name: string; size: number };

/** `startService` rejects with `ProblemError` when a store is from a newer version or cannot be opened. */
export interface Service {
  /** Validates the input. Never rejects. */
  call: Call;
  /** The same, for a name and an input that came over IPC or a socket. */
  callUntrusted(name: unknown, input: unknown): Promise<Result<unknown>>;
  /** Subscribe right after the start, before any other `await`, and no event is missed. */
  subscribe(listener: (event: AppEvent) => void): () => void;
  /** `spool.write` for a stream. Answers once the bytes are on disk; a cut stream leaves nothing. */
  spool(
    dropId: string,
    relativePath: string,
    bytes: AsyncIterable<Uint8Array>,
  ): Promise<Result<{ path: string }>>;
  /** The worker reads file descriptor 0 itself, so the caller must not touch `process.stdin`. */
  uploadStandardInput(upload: StreamUpload): Promise<Result<{ batchId: number }>>;
  /** Like `watches.add`, but not saved: it ends with the service. It appears in `AppState.watches`. */
  watchUntilClosed(watch: Input<'watches.add'>): Promise<Result<{ id: string }>>;
  /** Versions, settings and the recent log as text, with no token. */
  diagnostics(versions?: Record<string, string | undefined>): Promise<string>;
  /** Writes to the service's log file. */
  logger: Logger;
  /** Stops the transfers, saves the queue and frees the folder. */
  close(): Promise<void>;
}
