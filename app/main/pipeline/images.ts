import type { ImageOptions } from '../../shared/entities.ts';
import { readBytes, type Source } from './source.ts';

const PROCESSABLE_TYPES = new Set([
  'image/jpeg',
  'image/png',
  'image/apng',
  'image/gif',
  'image/webp',
  'image/avif',
]);
const SNIFF_BYTES = 4100;

/** The options to send, or `null` when they ask for nothing. The server refuses empty values. */
export function effectiveImageOptions(options: ImageOptions | null | undefined): ImageOptions | null {
  const { format, quality, maxWidth, maxHeight } = options ?? {};
  if ((format ?? 'ORIGINAL') === 'ORIGINAL' && (quality ?? maxWidth ?? maxHeight) === undefined) return null;
  return { format, quality, maxWidth, maxHeight };
}

/** By content, as the server decides it. */
export async function isProcessableImage(source: Source): Promise<boolean> {
  const { fileTypeFromBuffer } = await import('file-type');
  const type = await fileTypeFromBuffer(await readBytes(source, Math.min(source.size, SNIFF_BYTES)));
  return PROCESSABLE_TYPES.has(type?.mime ?? '');
}
