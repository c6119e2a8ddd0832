import type { ImageOptions } from '../../shared/entities.ts';
import { ProblemError } from '../../shared/problem.ts';
import type { Destination } from '../../shared/upload.ts';
import { UsageError } from './context.ts';
import type { Patience } from './run/patience.ts';
import { CONNECTION_ID, type Session } from './session.ts';

export interface DestinationFlags {
  folder?: string;
  publicRoot?: boolean;
  createFolder?: boolean;
}

export interface ContentFlags {
  exclude?: string[];
  imageFormat?: ImageOptions['format'];
  quality?: number;
  maxWidth?: number;
  maxHeight?: number;
}

export function destinationOf({ folder, publicRoot }: DestinationFlags): Destination {
  if (publicRoot) return { connectionId: CONNECTION_ID, folder: null };
  if (!folder?.trim())
    throw new UsageError(
      `${folder === undefined ? 'Name a folder with --folder NAME' : 'The folder name is empty'}. For the bucket root, which anyone can read, use --public-root.`,
    );
  return { connectionId: CONNECTION_ID, folder: folder.trim().normalize('NFC') };
}

export function imageOf({
  imageFormat: format,
  quality,
  maxWidth,
  maxHeight,
}: ContentFlags): ImageOptions | undefined {
  const given = Object.entries({ format, quality, maxWidth, maxHeight }).filter(
    ([, value]) => value !== undefined,
  );
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** A folder that exists is left as it is. */
export async function createFolder({ service }: Session, patience: Patience, name: string): Promise<void> {
  const input = { connectionId: CONNECTION_ID, name };
  const result = await patience.insist(() => service.call('folders.create', input));
  if (!result.ok && result.problem.code !== 'folder-exists') throw ProblemError.from(result.problem);
}
