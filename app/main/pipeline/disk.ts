import type { Source } from './source.ts';

/** Raw bytes where the path is not valid UTF-8. */
export type Location = string | Buffer;

export interface FileFacts {
  kind: 'file' | 'folder' | 'other';
  size: number;
  device: string;
  /** Device, inode, size, and modification and change times: it differs when the content may. */
  fingerprint: string;
  changedAt: number;
}

export interface OpenFile extends Source {
  readonly facts: FileFacts;
  close(): Promise<void>;
}

export interface FolderEntry {
  name: Location;
  isLink: boolean;
}

/** Rejects with errors that carry Node's `code`. */
export interface Disk {
  /** Follows links. */
  stat(location: Location): Promise<FileFacts>;
  list(location: Location): Promise<FolderEntry[]>;
  /** Never blocks on a pipe; `facts.kind` tells what was opened. */
  open(location: Location): Promise<OpenFile>;
}
