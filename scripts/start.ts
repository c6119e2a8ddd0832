// Opens the desktop app, or the same window in a browser where that cannot be done.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ELECTRON_PACKAGE, findElectron, hasDisplay } from './programs.ts';
import { ROOT } from './targets.ts';

const DOWNLOAD_LIMIT_MS = 10 * 60_000;
/** A failure this early is Electron refusing the system, as it does under Ubuntu's sandbox rules. */
const START_MS = 10_000;

/** Exits with the app, or gives the reason why there is none. */
async function runDesktop(): Promise<string> {
  if (!hasDisplay()) return 'There is no display';
  if (!findElectron()) console.error('Downloading Electron…');
  spawnSync(process.execPath, [join(ELECTRON_PACKAGE, 'install.js')], { timeout: DOWNLOAD_LIMIT_MS });
  const electron = findElectron();
  if (!electron) return 'Electron could not be downloaded (`npx install-electron` says why)';

  // Editors built on Electron leave this set in their terminals, and it would turn the app into plain Node.
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  const startedAt = Date.now();
  const app = spawn(electron, [ROOT, ...process.argv.slice(2)], { stdio: 'inherit', env });
  let stopped = false;
  const stop = (signal: NodeJS.Signals): void => {
    stopped = true;
    app.kill(signal);
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  const [status] = (await once(app, 'exit').catch(() => [1])) as [number | null];
  process.off('SIGINT', stop).off('SIGTERM', stop);
  if (status === 0 || stopped || Date.now() - startedAt > START_MS) process.exit(status ?? 1);
  return 'Electron could not start (docs/development.md has the usual causes)';
}

console.error(`${await runDesktop()}, so the window is served to a browser instead.`);
const command = join(ROOT, 'bin/s5w.js');
process.argv = [process.execPath, command, 'ui'];
await import(pathToFileURL(command).href);
