import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const BROWSER_NAMES = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome'];
const BROWSER_PATHS = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];

/** Debian keeps servers in `/usr/sbin`, which is not on an ordinary user's path. */
export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** The one in `S5W_TEST_BROWSER`, else the system's, else Playwright's own. */
export function findBrowser(): string | undefined {
  return (
    process.env.S5W_TEST_BROWSER ??
    [...BROWSER_NAMES.map(findProgram), ...BROWSER_PATHS, chromium.executablePath()].find(
      (path) => path && existsSync(path),
    )
  );
}

export const ELECTRON_PACKAGE = join(import.meta.dirname, '../node_modules/electron');

/** Reads what the package's installer left. Importing `electron` would start a download. */
export function findElectron(): string | undefined {
  const note = join(ELECTRON_PACKAGE, 'path.txt');
  const path = existsSync(note) && join(ELECTRON_PACKAGE, 'dist', readFileSync(note, 'utf8'));
  return path && existsSync(path) ? path : undefined;
}

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}
