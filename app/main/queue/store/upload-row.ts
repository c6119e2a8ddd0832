import type { ImageOptions, StoredFile } from '../../../shared/entities.ts';
import type { Problem } from '../../../shared/problem.ts';
import type { StateKind, UploadState } from '../../../shared/upload.ts';
import type { Location } from '../../pipeline/disk.ts';

export const STREAM_PATH = '-';

/** A request that can make a file, written down before its last byte leaves. */
export interface Ask {
  request: 'single' | 'start' | 'complete';
  name: string;
  size: number;
  sha256: string;
  /** The version of the local file that it carried. */
  fingerprint: string;
  /** The server was asked to process it, so the stored hash is not ours. */
  isProcessed: boolean;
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

export interface StoredRow extends Omit<UploadRow, 'location' | 'image' | 'state' | 'work'> {
  rawPath: Uint8Array | null;
  image: string | null;
  kind: StateKind | 'removed';
  state: string;
  work: string;
}

export const ROW_COLUMNS = `id, key, batch_id AS batchId, group_id AS groupId, destination_id AS destinationId, path,
  raw_path AS rawPath, root, device, name, image, size, confirmed, kind, state, work, added_at AS addedAt, finished_at AS finishedAt`;

export function parseRow({ rawPath, kind: _, image, state, work, ...plain }: StoredRow): UploadRow {
  return {
    ...plain,
    location: rawPath ? Buffer.from(rawPath) : plain.path,
    image: image === null ? null : (JSON.parse(image) as ImageOptions),
    state: JSON.parse(state) as UploadState,
    work: JSON.parse(work) as Work,
  };
}

/** A fresh start for a row that the user sends again. What may be on the server is never forgotten. */
export function withoutCounters({ sentName, asks, doubt, made, foundFileId, wrongFileId, log }: Work): Work {
  return { sentName, asks, doubt, made, foundFileId, wrongFileId, log };
}
