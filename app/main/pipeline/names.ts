import type { StoredFile } from '../../shared/entities.ts';

const MAX_CODE_POINTS = 255;
/** Long names lose their end when the server makes room for a suffix or an extension; this much always stays. */
const STABLE_CODE_POINTS = 200;
const SUFFIX = / \(\d+\)$/;
/** The server leaves these alone on plain text, so another of them is another name. */
const TEXT_EXTENSIONS = new Set(
  'txt csv tsv json xml md markdown html htm yaml yml css js mjs sql log ini conf env'.split(' '),
);

/** The kinds of text that the server can tell by their content. */
const SNIFFED_TEXT_EXTENSIONS = new Set(['json', 'xml', 'csv', 'html']);

/** How many files the server lets share a name: the name itself and ` (1)` to ` (9)`. */
export const NAMES_PER_FAMILY = 10;

function codePoints(text: string): string[] {
  return Array.from(text);
}

function split(whole: string): { stem: string; extension: string } {
  // The server takes all of `.env` for an extension, and so puts its suffix in front: ` (1).env`.
  const name = whole.replace(/^ \(\d\)(?=\.)/, '');
  const dot = name.lastIndexOf('.');
  return dot > 0
    ? { stem: name.slice(0, dot), extension: name.slice(dot + 1) }
    : { stem: name, extension: '' };
}

/** The name as the server would clean it. A long one loses its start, where a path prefix is, and keeps its end. */
export function cleanName(name: string): string {
  const cleaned = name
    .toWellFormed()
    .replaceAll(/^[ \t\n\r\v]+|[ \t\n\r\v]+$/g, '')
    // oxlint-disable-next-line no-control-regex -- the server replaces exactly these
    .replaceAll(/[/\\\x00-\x1f\x7f]/g, '-');
  return (
    (cleaned.length > MAX_CODE_POINTS
      ? codePoints(cleaned).slice(-MAX_CODE_POINTS).join('').trimStart()
      : cleaned) || 'file'
  );
}

/** `photo (12).jpg`: our own way on, where the server's suffixes end. */
export function withSuffix(name: string, number: number): string {
  const { stem, extension } = split(name);
  const ending = ` (${number})${extension && `.${extension}`}`;
  return (
    codePoints(stem)
      .slice(0, Math.max(1, MAX_CODE_POINTS - codePoints(ending).length))
      .join('') + ending
  );
}

/** What the server tries, in this order, when a name is taken. */
export function namesWithServerSuffix(name: string): string[] {
  return Array.from({ length: NAMES_PER_FAMILY - 1 }, (_, at) => withSuffix(name, at + 1));
}

function stablePart(text: string): string {
  return text.length > STABLE_CODE_POINTS ? codePoints(text).slice(0, STABLE_CODE_POINTS).join('') : text;
}

function withoutSuffixes(stem: string): string {
  return stablePart(stem.replaceAll(/ \(\d+\)/g, ''));
}

/** What stays of a name whatever suffix or extension it is given. */
export function familyOf(name: string): string {
  return withoutSuffixes(split(name).stem);
}

/** The families that a file sent under this name can land in: its extension may be replaced, or another appended. */
export function familiesFor(name: string): string[] {
  return [...new Set([familyOf(name), withoutSuffixes(name)])];
}

/** Search texts that between them find every name that a file may have been stored under. */
export function searchesFor(name: string): { broad: string; narrow: string[] } {
  const { stem, extension } = split(name);
  const broad = stablePart(stem);
  return { broad, narrow: broad === stem && extension ? [`${stem}.`, `${stem} (`] : [broad] };
}

/** The stored stem, then the same without the server's suffix, then without ours. */
function stemsBehind(storedStem: string): string[] {
  const once = storedStem.replace(SUFFIX, '');
  return [storedStem, once, once.replace(SUFFIX, '')];
}

function isCorrection(wantedExtension: string, { content }: StoredFile, storedExtension: string): boolean {
  if (storedExtension.toLowerCase() !== content.extension.toLowerCase()) return false;
  if (/octet-stream|x-empty/.test(content.mime)) return false;
  if (content.mime.startsWith('text/plain') && storedExtension.toLowerCase() !== 'txt') return false;
  const isBetweenTexts = [wantedExtension, storedExtension].every((one) =>
    TEXT_EXTENSIONS.has(one.toLowerCase()),
  );
  return !isBetweenTexts || SNIFFED_TEXT_EXTENSIONS.has(storedExtension.toLowerCase());
}

/** Whether the server, or we, could have turned the wanted name into this file's. */
export function couldBeStoredAs(wanted: string, file: StoredFile): boolean {
  if (file.name === wanted) return true;
  const asked = split(wanted);
  const stored = split(file.name);
  const hasStem = (stem: string): boolean => stemsBehind(stored.stem).includes(stem);
  if (codePoints(file.name).length >= MAX_CODE_POINTS - 2) {
    // A cut can fall anywhere, even inside a suffix, so a name at the limit is matched by what is left of it.
    const left = stored.stem.replaceAll(/ \(\d+\)/g, '').replace(/ (\(\d*)?$/, '');
    if (left.length >= STABLE_CODE_POINTS && wanted.replaceAll(/ \(\d+\)/g, '').startsWith(left)) return true;
  }
  if (hasStem(asked.stem)) {
    if (stored.extension === asked.extension || isCorrection(asked.extension, file, stored.extension))
      return true;
  }
  if (stored.extension.toLowerCase() !== file.content.extension.toLowerCase()) return false;
  // An appended extension: `a.py` becomes `a.py.txt`, and our `a (10).py` becomes `a (10).py.txt`.
  const inner = split(stored.stem.replace(SUFFIX, ''));
  return (
    hasStem(wanted) || (inner.extension === asked.extension && inner.stem.replace(SUFFIX, '') === asked.stem)
  );
}

/** A processed image's extension follows its new format, so only its stem can be matched. */
export function sharesStem(wanted: string, file: StoredFile): boolean {
  return familiesFor(wanted).includes(familyOf(file.name));
}
