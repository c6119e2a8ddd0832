import picomatch from 'picomatch';

/** Temporary files and what operating systems leave behind. */
export const LITTER_PATTERNS = [
  '*.part',
  '*.partial',
  '*.crdownload',
  '*.download',
  '*.tmp',
  '~$*',
  '*~',
  '.*.sw[px]',
  '.~lock.*#',
  '.goutputstream-*',

  '.DS_Store',
  '._*',
  '.Spotlight-V100',
  '.Trashes',
  '.Trash-*',
  '.fseventsd',
  '.TemporaryItems',
  '.directory',
  'Thumbs.db',
  'ehthumbs.db',
  'desktop.ini',
  '$RECYCLE.BIN',
  'System Volume Information',
  'lost+found',
];

/**
 * Patterns work as in `.gitignore`: one without a slash matches a name at any depth, one with a slash matches from
 * the top, and a folder that matches takes its contents along. Case is ignored.
 */
export function excluder(patterns: readonly string[] = []): (relativePath: string) => boolean {
  const globs = patterns
    .map((pattern) => pattern.trim().replace(/\/+$/, '').replaceAll(/[()]/g, '[$&]'))
    .filter((pattern) => pattern !== '')
    .map((pattern) => (pattern.includes('/') ? pattern.replace(/^\.?\//, '') : `**/${pattern}`))
    .flatMap((glob) => [glob, `${glob}/**`]);
  if (globs.length === 0) return () => false;
  const matches = picomatch(globs, {
    dot: true,
    nocase: true,
    nonegate: true,
    windows: process.platform === 'win32',
  });
  return (relativePath) => matches(relativePath);
}
