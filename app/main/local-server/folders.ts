import type { Database } from './database.ts';
import { fold, limitAndOffset, NAME_MATCHES, searchPattern, type PageQuery, type Slice } from './paging.ts';
import { refuse } from './refusal.ts';
import type { FolderFields } from './requests.ts';
import { nowSeconds, timestamp } from './time.ts';

const RETENTION_NAMES = ['NONE', 'DAY', 'WEEK', 'MONTH', 'QUARTER', 'HALF_YEAR', 'YEAR'];
const RETENTION_PERIODS = [null, '+1 day', '+7 days', '+1 month', '+3 months', '+6 months', '+1 year'];

export interface FolderRow {
  id: number;
  name: string;
  public: number;
  retention: number;
  createdAt: number;
  updatedAt: number;
}

/** An SQLite date modifier. `null` keeps files for ever, since it makes the date `NULL`. */
export function retentionPeriod({ retention }: { retention: number }): string | null {
  return RETENTION_PERIODS[retention] ?? null;
}

export function presentFolder(folder: FolderRow): object {
  return {
    name: folder.name,
    public: folder.public === 1,
    retention: { id: folder.retention, name: RETENTION_NAMES[folder.retention] },
    cache: { maxAge: null, visibility: null },
    createdAt: timestamp(folder.createdAt),
    updatedAt: timestamp(folder.updatedAt),
  };
}

export class Folders {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** For a folder named in a request's fields, where no name means the root. */
  destination(name: string | null | undefined): FolderRow {
    return this.#find(name ?? '') ?? refuse(422, `Folder "${name}" does not exist`);
  }

  /** For a folder named in the path. */
  get(name: string): FolderRow {
    return (name === '' ? undefined : this.#find(name)) ?? refuse(404, `Folder "${name}" does not exist`);
  }

  byId(id: number): FolderRow {
    const folder = this.#database.get<FolderRow>('SELECT * FROM folders WHERE id = ?', id);
    return folder ?? refuse(422, 'The folder of this upload no longer exists');
  }

  list(query: PageQuery): Slice<FolderRow> {
    const from = `FROM folders WHERE id > 0 AND ${NAME_MATCHES}`;
    const pattern = searchPattern(query.search);
    return {
      total: this.#database.number(`SELECT count(*) ${from}`, pattern),
      rows: this.#database.all(
        `SELECT * ${from} ORDER BY name LIMIT ? OFFSET ?`,
        pattern,
        ...limitAndOffset(query),
      ),
    };
  }

  create(fields: FolderFields): FolderRow {
    this.#requireFree(fields.name);
    this.#database.run(
      'INSERT INTO folders (name, foldedName, public, retention, updatedAt, createdAt) VALUES (?1, ?2, ?3, ?4, ?5, ?5)',
      ...columns(fields),
    );
    return this.get(fields.name);
  }

  update(name: string, fields: FolderFields): FolderRow {
    const folder = this.get(name);
    if (fields.name !== name) this.#requireFree(fields.name);
    this.#database.transaction(() => {
      this.#database.run(
        'UPDATE folders SET name = ?, foldedName = ?, public = ?, retention = ?, updatedAt = ? WHERE id = ?',
        ...columns(fields),
        folder.id,
      );
      if (fields.retention === folder.retention) return;
      this.#database.run(
        "UPDATE files SET expiresAt = unixepoch(createdAt, 'unixepoch', ?) WHERE folderId = ?",
        retentionPeriod(fields),
        folder.id,
      );
    });
    return this.get(fields.name);
  }

  /** Its files and uploads must be gone. */
  remove(folder: FolderRow): void {
    this.#database.run('DELETE FROM folders WHERE id = ?', folder.id);
  }

  #find(name: string): FolderRow | undefined {
    return this.#database.get('SELECT * FROM folders WHERE name = ?', name);
  }

  #requireFree(name: string): void {
    if (this.#find(name)) refuse(409, `Folder "${name}" already exists`);
  }
}

function columns(fields: FolderFields): (string | number)[] {
  return [fields.name, fold(fields.name), Number(fields.public), fields.retention, nowSeconds()];
}
