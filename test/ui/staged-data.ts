import type { AppState } from '../../app/shared/contract.ts';
import type { Folder, StoredFile } from '../../app/shared/entities.ts';
import { problem } from '../../app/shared/problem.ts';
import type { Connection } from '../../app/shared/settings.ts';
import { emptyCounts, type Group, type Summary } from '../../app/shared/summary.ts';
import type { Upload, UploadState } from '../../app/shared/upload.ts';
import { sha256 } from '../support/files.ts';

const MB = 1_000_000;
const AT = '2030-03-14T09:26:00Z';
export const destination = { connectionId: 'studio', folder: 'Shoots' };

export function folder(name: string, isPublic = false, retention = 0): Folder {
  return { name, public: isPublic, retention: { id: retention, name: 'NONE' }, createdAt: AT, updatedAt: AT };
}

export function storedFile(name: string, size: number, more: Partial<StoredFile> = {}): StoredFile {
  const extension = name.split('.').at(-1)!;
  return {
    id: sha256(name).slice(0, 16),
    name,
    folder: 'Shoots',
    content: { size, mime: `image/${extension}`, extension, hash: sha256(name) },
    public: false,
    deduplicated: false,
    processed: null,
    expiresAt: null,
    privateUrl: 'https://files.example.com/p/1',
    publicUrl: null,
    createdAt: AT,
    updatedAt: AT,
    ...more,
  };
}

const processed = {
  applied: true,
  source: { width: 4000, height: 3000, size: 3.1 * MB, mime: 'image/jpeg' },
};
const moving = (bytes: number) => ({ progress: { bytes, bytesPerSecond: 38 * MB, secondsLeft: 74 } });
const LONG =
  'A very long name of a quarterly report that goes on and on, revised again, with comments, final v12.pdf';

const ROWS: [string, number, UploadState, Partial<Upload>?][] = [
  ['interview.mov', 4000 * MB, { kind: 'active', phase: 'sending' }, moving(1200 * MB)],
  ['backup.tar.zst', 920 * MB, { kind: 'active', phase: 'hashing' }, moving(600 * MB)],
  ['mix.flac', 48 * MB, { kind: 'active', phase: 'finishing' }],
  ['notes.md', 900, { kind: 'active', phase: 'checking' }],
  [
    'again.iso',
    700 * MB,
    { kind: 'active', phase: 'sending' },
    { ...moving(9 * MB), setback: problem('session-lost') },
  ],
  [LONG, 12 * MB, { kind: 'queued' }],
  [
    'retry.zip',
    90 * MB,
    { kind: 'waiting', problem: problem('server-error', { status: 503 }), retryAt: Date.now() + 600_000 },
    { confirmedBytes: 33 * MB },
  ],
  ['paused.mp4', 310 * MB, { kind: 'paused' }, { confirmedBytes: 134 * MB }],
  [
    'held.psd',
    80 * MB,
    { kind: 'held', problem: problem('quota', { neededBytes: 80 * MB, freeBytes: 12 * MB }) },
  ],
  [
    'doubt.png',
    2 * MB,
    { kind: 'unconfirmed', problem: problem('listing-failed', {}, 'GET /v1/files: 500') },
  ],
  ['gone.csv', 5000, { kind: 'failed', problem: problem('file-missing', { path: '/home/me/gone.csv' }) }],
  [
    'huge.jpg',
    30 * MB,
    { kind: 'failed', problem: problem('image-refused', { reason: 'Over 25 megapixels' }) },
  ],
  ['cover.jpg', 3.1 * MB, { kind: 'done', file: storedFile('cover.webp', 240_000, { processed }) }],
  [
    'logo.svg',
    4000,
    { kind: 'done', file: storedFile('logo.svg', 4000, { public: true }) },
    { destination: { ...destination, folder: 'Site' } },
  ],
  [
    'twice.zip',
    20 * MB,
    {
      kind: 'done',
      file: storedFile('twice.zip', 20 * MB),
      secondCopy: storedFile('twice (1).zip', 20 * MB),
    },
  ],
  ['marked.txt', 10, { kind: 'done' }],
  ['same.jpg', MB, { kind: 'skipped', reason: 'already-there', file: storedFile('same.jpg', MB) }],
  ['pipe', 0, { kind: 'skipped', reason: 'not-a-file' }],
  ['stopping.bin', MB, { kind: 'cancelling' }],
  ['stopped.bin', MB, { kind: 'cancelled' }],
  ['made.bin', MB, { kind: 'cancelled', file: storedFile('made.bin', MB) }],
  ['maybe.bin', MB, { kind: 'cancelled', unsure: true }],
  ['IMG_0001.CR3', 31 * MB, { kind: 'queued' }, { groupId: 1 }],
];

/** One upload in every state that a row can show. */
export const uploads: Upload[] = ROWS.map(([name, size, state, more], index) => ({
  id: more?.groupId ? 100 : ROWS.length - index,
  batchId: 1,
  groupId: null,
  path: `/home/me/${name}`,
  name,
  size,
  destination,
  image: null,
  state,
  confirmedBytes: 0,
  progress: null,
  setback: null,
  inDoubt: false,
  addedAt: Date.parse(AT),
  finishedAt: null,
  ...more,
})).toSorted((one, other) => one.id - other.id);

export const group: Group = {
  id: 1,
  name: 'Wedding',
  path: '/home/me/Wedding',
  destination,
  scanning: false,
  counts: { ...emptyCounts(), done: 1204, active: 4, queued: 790, failed: 2 },
  totalBytes: 62_000 * MB,
  doneBytes: 37_000 * MB,
};

export function summaryOf(rows: Upload[], more: Partial<Summary> = {}): Summary {
  const counts = emptyCounts();
  for (const { state } of rows) counts[state.kind]++;
  return {
    activity: rows.length > 0 ? 'working' : 'idle',
    scanning: false,
    counts,
    current: { counts, totalBytes: 6200 * MB, doneBytes: 2100 * MB },
    bytesPerSecond: 38 * MB,
    secondsLeft: 110,
    lastProgressAt: 0,
    holds: [],
    revision: rows.length,
    ...more,
  };
}

const studio: Connection = {
  id: 'studio',
  label: 'files.example.com',
  address: 'https://files.example.com',
  builtIn: false,
  tokenStorage: 'keychain',
  check: {
    bucket: { id: 'b', name: 'studio' },
    access: { id: 2, name: 'FULL' },
    expiresAt: AT,
    bytes: { quota: 500_000 * MB, used: 182_000 * MB, free: 318_000 * MB },
  },
  problem: null,
};

export function appState(): AppState {
  return {
    settings: {
      language: 'system',
      theme: 'system',
      connectionId: 'studio',
      destination,
      approvedPublic: [{ ...destination, folder: null }],
      imagePresets: [],
      paused: false,
      limit: null,
      timetable: [
        { days: [1, 2, 3, 4, 5], fromMinute: 540, toMinute: 1080, limit: MB },
        { days: [5, 6], fromMinute: 1200, toMinute: 240, limit: 'pause' },
      ],
      link: { ttlSeconds: 604_800, maxDownloads: null },
      linkFormat: 'text',
      copyLinkWhenDone: false,
      notifications: true,
      closeToTray: true,
      startAtLogin: false,
    },
    connections: [studio, { ...studio, id: 'old', label: 'Archive', problem: problem('token-expired') }],
    watches: [
      {
        id: 'w',
        path: '/home/me/Scans',
        destination,
        exclude: ['*.log'],
        image: { format: 'WEBP' },
        problem: null,
      },
    ],
    notices: [],
    hasKeychain: true,
    pace: { limit: null, pausedBy: null },
  };
}
