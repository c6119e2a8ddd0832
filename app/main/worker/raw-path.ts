import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import type { Location } from '../pipeline/disk.ts';

/** A path with one character per byte. Unlike decoded text it keeps names that are not UTF-8, and unlike a buffer it can be a key. */
export type RawPath = string;
export const RAW = 'latin1';

const BEYOND_ASCII = /[^ -~]/;

export function rawPathOf(text: string): RawPath {
  return Buffer.from(text).toString(RAW);
}

export function textOf(path: RawPath): string {
  return BEYOND_ASCII.test(path) ? Buffer.from(path, RAW).toString() : path;
}

export function locationOf(root: RawPath, relativePath: RawPath): Location {
  const path = join(root, relativePath);
  if (!BEYOND_ASCII.test(path)) return path;
  const bytes = Buffer.from(path, RAW);
  return isUtf8(bytes) ? bytes.toString() : bytes;
}
