// In place of the Electron binary: runs the app in `STAND_IN_APP`.
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { becomeReady } from './app.ts';
import { system } from './world.ts';

const standIn = new URL('electron.ts', import.meta.url).href;
registerHooks({
  resolve: (specifier, context, next) => next(specifier === 'electron' ? standIn : specifier, context),
});

const root = process.env.STAND_IN_APP!;
process.argv.splice(1, 1, ...(system.packaged ? [] : [root]));
Object.defineProperties(process, {
  platform: { value: system.platform },
  type: { value: 'browser' },
  defaultApp: { value: system.packaged ? undefined : true },
});

await import(
  pathToFileURL(join(root, JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).main)).href
);
// As in Electron, only after the entry has finished.
becomeReady();
