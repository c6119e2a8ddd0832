import { closeSync, openSync } from 'node:fs';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';

const FORMAT_VERSION = 1;
const SQLITE_BUSY = 5;

// The bucket root is the folder with id 0, so that one unique index covers every name.
const SCHEMA = `
  CREATE TABLE bucket (
    id TEXT NOT NULL, token TEXT NOT NULL, linkKey TEXT NOT NULL,
    linkEpoch INTEGER NOT NULL DEFAULT 0, usedBytes INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, foldedName TEXT NOT NULL,
    public INTEGER NOT NULL, retention INTEGER NOT NULL, fileCount INTEGER NOT NULL DEFAULT 0,
    createdAt INTEGER NOT NULL, updatedAt INTEGER NOT NULL
  );
  INSERT INTO folders VALUES (0, '', '', 1, 0, 0, 0, 0);
  CREATE TABLE blobs (hash TEXT PRIMARY KEY, size INTEGER NOT NULL, users INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE files (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, folderId INTEGER NOT NULL,
    name TEXT NOT NULL, foldedName TEXT NOT NULL,
    hash TEXT NOT NULL, size INTEGER NOT NULL, mime TEXT NOT NULL, extension TEXT NOT NULL,
    expiresAt INTEGER, createdAt INTEGER NOT NULL, updatedAt INTEGER NOT NULL,
    UNIQUE (folderId, name)
  );
  CREATE INDEX filesByAge ON files (folderId, serial, foldedName);
  CREATE INDEX filesByExpiry ON files (expiresAt) WHERE expiresAt IS NOT NULL;
  CREATE TRIGGER fileAdded AFTER INSERT ON files BEGIN
    UPDATE folders SET fileCount = fileCount + 1 WHERE id = new.folderId;
  END;
  CREATE TRIGGER fileMoved AFTER UPDATE OF folderId ON files BEGIN
    UPDATE folders SET fileCount = fileCount - 1 WHERE id = old.folderId;
    UPDATE folders SET fileCount = fileCount + 1 WHERE id = new.folderId;
  END;
  CREATE TRIGGER fileRemoved AFTER DELETE ON files BEGIN
    UPDATE folders SET fileCount = fileCount - 1 WHERE id = old.folderId;
    DELETE FROM links WHERE fileId = old.id;
  END;
  CREATE TABLE uploads (
    id TEXT PRIMARY KEY, folderId INTEGER NOT NULL, name TEXT NOT NULL, size INTEGER NOT NULL,
    received INTEGER NOT NULL, sha256 TEXT, wantsImageWork INTEGER NOT NULL, expiresAt INTEGER NOT NULL
  );
  CREATE TABLE links (
    id INTEGER PRIMARY KEY AUTOINCREMENT, fileId TEXT NOT NULL, expiresAt INTEGER NOT NULL,
    disposition INTEGER NOT NULL, maxDownloads INTEGER, note TEXT NOT NULL,
    downloads INTEGER NOT NULL DEFAULT 0, revoked INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX linksByFile ON links (fileId);
  PRAGMA user_version = ${FORMAT_VERSION};
`;

/** The server's metadata. One process holds it at a time. */
export class Database {
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(path: string) {
    // It holds the token.
    closeSync(openSync(path, 'a', 0o600));
    this.#sqlite = new DatabaseSync(path);
    try {
      this.#sqlite.exec('PRAGMA locking_mode = EXCLUSIVE');
      const version = this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
      if (version > FORMAT_VERSION) throw new Error('a newer version of S5W Uploader wrote it');
      this.#sqlite.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000');
      // Checkpoints wait for the disk, so they should be rare.
      this.#sqlite.exec('PRAGMA wal_autocheckpoint = 16000');
      this.transaction(() => version === 0 && this.#sqlite.exec(SCHEMA));
    } catch (error) {
      this.#sqlite.close();
      const { errcode, message } = error as Error & { errcode?: number };
      const reason = errcode === SQLITE_BUSY ? 'another built-in server is using it' : message;
      throw new Error(`Cannot open ${path}: ${reason}`, { cause: error });
    }
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#prepared(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  /** The first column of the first row, or 0. */
  number(sql: string, ...values: SQLInputValue[]): number {
    return Number(Object.values(this.#prepared(sql).get(...values) ?? {})[0] ?? 0);
  }

  /** Gives the number of changed rows. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#prepared(sql).run(...values).changes);
  }

  transaction<Result>(work: () => Result): Result {
    this.run('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } finally {
      if (this.#sqlite.isTransaction) this.run('ROLLBACK');
    }
  }

  close(): void {
    this.#sqlite.close();
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#sqlite.prepare(sql)));
    return statement;
  }
}
