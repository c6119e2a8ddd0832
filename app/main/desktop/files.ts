import { join } from 'node:path';

/** The app's root, seen from `out/desktop/main.js`: the checkout, or the packed archive. */
const ROOT = join(import.meta.dirname, '../..');

export const FILES = {
  preload: join(ROOT, 'out/desktop/preload.cjs'),
  worker: join(ROOT, 'out/worker/worker.cjs'),
  renderer: join(ROOT, 'out/renderer'),
  icon: join(ROOT, 'resources/icon.png'),
  trayIcons: join(ROOT, 'resources/tray'),
};
