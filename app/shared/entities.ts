/** What the S5W API answers. The server adds fields in minor versions; they pass through untouched. */

export interface Enumeration {
  id: number;
  name: string;
}

export interface ImageFacts {
  width: number;
  height: number;
  size: number;
  mime: string;
}

export interface Processing {
  applied: boolean;
  reason?: string;
  operations?: string[];
  source?: ImageFacts;
  result?: ImageFacts;
}

export interface StoredFile {
  id: string;
  name: string;
  /** `null` is the bucket root, which is always public. */
  folder: string | null;
  content: { size: number; mime: string; extension: string; hash: string };
  public: boolean;
  deduplicated: boolean;
  processed: Processing | null;
  expiresAt: string | null;
  privateUrl: string;
  publicUrl: string | null;
  createdAt: string;
  updatedAt: string;
}

export interface Folder {
  name: string;
  public: boolean;
  /** Ids 0 to 6 are NONE, DAY, WEEK, MONTH, QUARTER, HALF_YEAR, YEAR. The server deletes files after that time. */
  retention: Enumeration;
  createdAt: string;
  updatedAt: string;
}

export interface Link {
  /** Only a link that is revocable or has a download limit is stored, and so has an id. */
  id: number | null;
  url: string;
  expiresAt: string;
  revocable: boolean;
  maxDownloads: number | null;
  downloads: number;
  revoked: boolean;
  file: { id: string; name: string };
}

export interface BucketCheck {
  bucket: { id: string; name: string };
  access: Enumeration;
  expiresAt: string | null;
  bytes: { quota: number; used: number; free: number };
}

export interface Page<Item> {
  meta: { current: number; total: number; pages: number };
  data: Item[];
}

export interface ImageOptions {
  format?: 'ORIGINAL' | 'WEBP' | 'JPEG' | 'PNG' | 'AVIF';
  quality?: number;
  maxWidth?: number;
  maxHeight?: number;
}

export const FULL_ACCESS = 2;
