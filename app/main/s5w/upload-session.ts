import type { StoredFile } from '../../shared/entities.ts';

export interface SessionFields {
  id: string;
  name: string;
  size: number;
  offset: number;
  chunkSize: number;
  expiresAt: string;
  file?: StoredFile | null;
}

/** The server's receipt for an upload in chunks. */
export class UploadSession {
  readonly id: string;
  readonly name: string;
  readonly size: number;
  /** How many bytes the server holds; the next chunk starts here. */
  readonly offset: number;
  readonly chunkSize: number;
  readonly expiresAt: string;
  /** Set when the bucket already held the content. */
  readonly file: StoredFile | null;

  constructor(fields: SessionFields) {
    this.id = fields.id;
    this.name = fields.name;
    this.size = fields.size;
    this.offset = fields.offset;
    this.chunkSize = fields.chunkSize;
    this.expiresAt = fields.expiresAt;
    this.file = fields.file ?? null;
  }

  isComplete(): boolean {
    return this.offset === this.size;
  }

  remaining(): number {
    return this.size - this.offset;
  }

  isDeduplicated(): boolean {
    return this.file !== null;
  }
}
