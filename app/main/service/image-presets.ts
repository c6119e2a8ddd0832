import type { ImageOptions } from '../../shared/entities.ts';
import type { Settings } from '../../shared/settings.ts';
import type { Destination } from '../../shared/upload.ts';

export function isSameDestination(one: Destination, other: Destination): boolean {
  return one.connectionId === other.connectionId && one.folder?.normalize() === other.folder?.normalize();
}

/** No options means the destination's preset, and empty options mean none at all. */
export function imageOptionsFor(
  drop: { destination: Destination; image?: ImageOptions | null },
  presets: Settings['imagePresets'],
): ImageOptions | undefined {
  const image =
    drop.image ?? presets.find(({ destination }) => isSameDestination(destination, drop.destination))?.image;
  return Object.values(image ?? {}).some((option) => option !== undefined) ? image : undefined;
}
