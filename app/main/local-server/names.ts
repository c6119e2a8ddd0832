import { randomBytes } from 'node:crypto';

const LONGEST_NAME = 255;
const LONGEST_KEPT_EXTENSION = 32;
const NAME_SUFFIXES = 9;

const SYNONYMS = new Map(
  Object.entries({
    jpeg: 'jpg',
    tif: 'tiff',
    htm: 'html',
    yml: 'yaml',
    mpg: 'mpeg',
    mid: 'midi',
    markdown: 'md',
  }),
);
/** A wrong extension from this list is replaced; after any other, the right one is added. */
const REPLACEABLE = new Set(
  `7z aac apk avi avif bmp bz2 conf css csv deb dmg doc docx env epub exe flac gif gz heic html ico ini iso jpg js
   json log m4a md midi mjs mkv mov mp3 mp4 mpeg ods odt ogg opus otf pdf png ppt pptx rar rpm rtf sql svg tar tiff
   tsv ttf txt wav webm webp wmv woff woff2 xls xlsx xml xz yaml zip`.split(/\s+/),
);

export function splitExtension(name: string): { stem: string; tail: string; extension: string } {
  const dot = name.includes('.') ? name.lastIndexOf('.') : name.length;
  return { stem: name.slice(0, dot), tail: name.slice(dot), extension: name.slice(dot + 1) };
}

function canonical(extension: string): string {
  return SYNONYMS.get(extension.toLowerCase()) ?? extension.toLowerCase();
}

function fit(stem: string, ending: string): string {
  const room = Math.max(1, LONGEST_NAME - Array.from(ending).length);
  return Array.from(stem).slice(0, room).join('') + ending;
}

export function cleanName(name: string): string {
  return name
    .replaceAll(/^[ \t\n\r\v]+|[ \t\n\r\v]+$/g, '')
    .replaceAll(/[/\\]|[^ -~\u0080-\u{10ffff}]/gu, '-')
    .toWellFormed();
}

export function correctedName(requested: string, extension: string): string {
  let name = cleanName(requested) || `file-${randomBytes(4).toString('hex')}`;
  const given = splitExtension(name);
  if (extension !== '' && canonical(given.extension) !== canonical(extension)) {
    const replace = given.stem !== '' && REPLACEABLE.has(canonical(given.extension));
    name = `${replace ? given.stem : name}.${extension}`;
  }
  const corrected = splitExtension(name);
  return corrected.extension.length > LONGEST_KEPT_EXTENSION
    ? fit(name, '')
    : fit(corrected.stem, corrected.tail);
}

/** The name, then `x (1).ext` to `x (9).ext`. */
export function* nameCandidates(name: string): Generator<string> {
  yield name;
  const { stem, tail } = splitExtension(name);
  for (let number = 1; number <= NAME_SUFFIXES; number++) yield fit(stem, ` (${number})${tail}`);
}
