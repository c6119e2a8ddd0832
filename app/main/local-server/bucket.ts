import { randomBytes, randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Blobs } from './blobs.ts';
import { Database } from './database.ts';
import { Files } from './files.ts';
import { Folders } from './folders.ts';
import { Links } from './links.ts';
import { SpoolSpace } from './spool.ts';
import { Uploads } from './uploads.ts';

const SWEEP_INTERVAL_MS = 5 * 60 * 1000;

interface Identity {
  id: string;
  token: string;
  linkKey: string;
}

function identityOf(database: Database): Identity {
  const stored = database.get<Identity>('SELECT * FROM bucket');
  if (stored) return stored;
  const secret = (): string => randomBytes(32).toString('hex');
  const made = { id: randomUUID(), token: `s5w_${secret()}`, linkKey: secret() };
  database.run('INSERT INTO bucket (id, token, linkKey) VALUES (?, ?, ?)', made.id, made.token, made.linkKey);
  return made;
}

/** Everything that the server keeps in its directory. */
export class Bucket {
  readonly id: string;
  readonly token: string;
  readonly spoolSpace: SpoolSpace;
  readonly blobs: Blobs;
  readonly folders: Folders;
  readonly files: Files;
  readonly uploads: Uploads;
  readonly links: Links;
  readonly #database: Database;
  readonly #sweeper: NodeJS.Timeout;

  constructor(directory: string, quotaBytes: number | undefined) {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    // First, since it locks the directory.
    const database = (this.#database = new Database(join(directory, 'server.sqlite')));
    const identity = identityOf(database);
    this.id = identity.id;
    this.token = identity.token;
    this.spoolSpace = new SpoolSpace(join(directory, 'arriving-bodies'));
    this.blobs = new Blobs(database, join(directory, 'blobs'), quotaBytes);
    this.folders = new Folders(database);
    this.files = new Files(database, this.blobs, this.folders);
    this.uploads = new Uploads(database, this.blobs, this.files, join(directory, 'staged-uploads'));
    this.links = new Links(database, identity.linkKey);
    this.#sweep();
    this.#sweeper = setInterval(() => this.#sweep(), SWEEP_INTERVAL_MS).unref();
  }

  removeFolder(name: string): void {
    const folder = this.folders.get(name);
    this.uploads.removeAllIn(folder);
    this.files.removeAllIn(folder);
    this.folders.remove(folder);
  }

  close(): void {
    clearInterval(this.#sweeper);
    this.#database.close();
  }

  #sweep(): void {
    try {
      this.uploads.removeExpired();
      this.files.removeExpired();
      this.links.removeExpired();
    } catch (error) {
      process.emitWarning(`The built-in server could not delete what has expired: ${String(error)}`);
    }
  }
}
