export const QUEUE_FORMAT_VERSION = 1;

const TALLY_KEY = 'batch_id, group_id, destination_id, runs, kind';

function tally(row: 'NEW' | 'OLD'): string {
  const sign = row === 'NEW' ? '+' : '-';
  return `INSERT INTO tallies VALUES (${row}.batch_id, ${row}.group_id, ${row}.destination_id, ${row}.runs, ${row}.kind,
      ${sign}1, ${sign}${row}.size, ${sign}${row}.confirmed)
    ON CONFLICT (${TALLY_KEY}) DO UPDATE
      SET count = count + excluded.count, bytes = bytes + excluded.bytes, confirmed = confirmed + excluded.confirmed;`;
}

/** The tables whose rows are worth saving from a damaged file. Tallies follow from the uploads. */
export const SALVAGED_TABLES = ['destinations', 'batches', 'groups', 'scans', 'uploads', 'arrivals'];

export const SCHEMA = `
  CREATE TABLE destinations (
    id INTEGER PRIMARY KEY, connection_id TEXT NOT NULL, folder TEXT, bucket_id TEXT, is_public INTEGER);
  CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, destination_id INTEGER NOT NULL, options TEXT NOT NULL, added_at INTEGER NOT NULL);
  CREATE TABLE groups (
    id INTEGER PRIMARY KEY AUTOINCREMENT, batch_id INTEGER NOT NULL, path TEXT NOT NULL,
    intake TEXT NOT NULL DEFAULT 'queued', UNIQUE (batch_id, path));
  CREATE TABLE scans (
    id INTEGER PRIMARY KEY AUTOINCREMENT, batch_id INTEGER NOT NULL, paths TEXT NOT NULL, under TEXT);

  CREATE TABLE uploads (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL,
    batch_id INTEGER NOT NULL, group_id INTEGER NOT NULL, destination_id INTEGER NOT NULL,
    path TEXT NOT NULL, raw_path BLOB, root TEXT, device TEXT, name TEXT NOT NULL, image TEXT,
    size INTEGER NOT NULL, weight INTEGER NOT NULL, confirmed INTEGER NOT NULL DEFAULT 0,
    kind TEXT NOT NULL, state TEXT NOT NULL, work TEXT NOT NULL DEFAULT '{}',
    runs INTEGER NOT NULL DEFAULT 1, priority INTEGER NOT NULL DEFAULT 0, retry_at INTEGER, hold_key TEXT,
    file_id TEXT, made_file INTEGER NOT NULL DEFAULT 0, added_at INTEGER NOT NULL, finished_at INTEGER);
  CREATE INDEX uploads_next ON uploads (destination_id, weight, priority DESC, id) WHERE kind = 'queued' AND runs = 1;
  CREATE INDEX uploads_due ON uploads (retry_at) WHERE retry_at IS NOT NULL AND runs = 1;
  CREATE INDEX uploads_held ON uploads (destination_id, hold_key, size) WHERE kind = 'held' AND runs = 1;
  CREATE INDEX uploads_path ON uploads (path);
  CREATE INDEX uploads_file ON uploads (file_id) WHERE file_id IS NOT NULL;
  CREATE INDEX uploads_listed ON uploads (id, kind, group_id, batch_id);

  CREATE TABLE tallies (
    batch_id INTEGER, group_id INTEGER, destination_id INTEGER, runs INTEGER, kind TEXT,
    count INTEGER, bytes INTEGER, confirmed INTEGER, PRIMARY KEY (${TALLY_KEY})) WITHOUT ROWID;
  CREATE INDEX tallies_kind ON tallies (kind);
  CREATE TRIGGER uploads_added AFTER INSERT ON uploads BEGIN ${tally('NEW')} END;
  CREATE TRIGGER uploads_deleted AFTER DELETE ON uploads BEGIN ${tally('OLD')} END;
  CREATE TRIGGER uploads_changed AFTER UPDATE OF ${TALLY_KEY}, size, confirmed ON uploads
    BEGIN ${tally('OLD')} ${tally('NEW')} END;

  CREATE TABLE hashes (path TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, sha256 TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE arrivals (
    place TEXT, path TEXT, image TEXT, fingerprint TEXT NOT NULL, name TEXT NOT NULL, sha256 TEXT NOT NULL, file_id TEXT NOT NULL,
    PRIMARY KEY (place, path, image, sha256)) WITHOUT ROWID;
  CREATE INDEX arrivals_processed ON arrivals (sha256) WHERE image != '';

  PRAGMA user_version = ${QUEUE_FORMAT_VERSION};
`;
