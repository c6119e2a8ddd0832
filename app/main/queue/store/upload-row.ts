import type { ImageOptions, StoredFile } from '../../../shared/entities.ts';
import type { Problem } from '../../../shared/problem.ts';
import type { UploadState } from '../../../shared/upload.ts';
import type { Location } from '../../pipeline/disk.ts';

export const STREAM_PATH = '-';

/** A request that can make a file, written down before its last byte leaves. */
export interface Ask {
  request: 'single' | 'start' | 'complete';
  size: number;
  sha256: string;
  /** The version of the local file that it carried. */
  fingerprint: string;
  /** The server was asked to process it, so the stored hash is not ours. */
  isProcessed: boolean;
  /** Files with this name and hash that were there before it left. */
  before?: string[];
  /** An earlier ask for the same hash went unanswered too. */
  isRepeat?: boolean;
}

/** What one upload remembers from attempt to attempt, and across restarts. */
export interface Work {
  /** The name with our own suffix, where the server had none left. */
  sentName?: string;
  /** The asks that were never answered. Any of them may have made the file. */
  asks?: Ask[];
  /** The latest ask has not been ruled out. `settlesAt` is missing when a crash came before its outcome. */
  doubt?: { sentAt: number; settlesAt?: number };
  listingFailsSince?: number;
  /** Made by a repeated request; the look for a second copy is still to come. */
  made?: StoredFile;
  /** Ours, found after a lost answer, but the local file has been touched since. */
  foundFileId?: string;
  /** Our own request's answer showed a wrong hash; the file is still to be deleted. */
  wrongFileId?: string;
  /** The file was seen to change, and has looked like this since then. */
  quiet?: { fingerprint: string; since: number };
  chunksOnly?: true;
  setback?: Problem;
  /** The most bytes that any attempt has sent. */
  furthest?: number;
  failures?: number;
  readFailures?: number;
  changes?: number;
  mismatches?: number;
  lostSessions?: number;
  log?: { at: number; message: string }[];
}

export interface UploadRow {
  id: number;
  key: string;
  batchId: number;
  /** 0 for a file that was not in a dropped folder. */
  groupId: number;
  destinationId: number;
  path: string;
  location: Location;
  /** The dropped folder that it lies in. */
  root: string | null;
  device: string | null;
  name: string;
  image: ImageOptions | null;
  size: number;
  confirmed: number;
  state: UploadState;
  work: Work;
  addedAt: number;
  finishedAt: number | null;
}

/** One JSON column crosses from SQLite several times quicker than sixteen plain ones. */
export const ROW_AS_JSON = `json_object('id', id, 'key', key, 'batchId', batch_id, 'groupId', group_id,
  'destinationId', destination_id, 'path', path, 'location', hex(raw_path), 'root', root, 'device', device, 'name', name,
  'image', json(image), 'size', size, 'confirmed', confirmed, 'state', json(state), 'work', json(work),
  'addedAt', added_at, 'finishedAt', finished_at) AS json`;

export function parseRow({ json }: { json: string }): UploadRow {
  const row = JSON.parse(json) as UploadRow;
  row.location = row.location === '' ? row.path : Buffer.from(row.location as string, 'hex');
  return row;
}

/** A fresh start for a row that the user sends again. What may be on the server is never forgotten. */
export function withoutCounters({ sentName, asks, doubt, made, foundFileId, wrongFileId, log }: Work): Work {
  return { sentName, asks, doubt, made, foundFileId, wrongFileId, log };
}
