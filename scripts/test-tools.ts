// Gets the programs that the tests drive, unless they are there: a browser, and nginx.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { findBrowser, findProgram } from './programs.ts';

const PACKAGES = join(import.meta.dirname, '../node_modules');
const STEP_LIMIT_MS = 10 * 60_000;

function run([program, ...args]: [string, ...string[]], cwd?: string): boolean {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return spawnSync(program, args, { cwd, env, stdio: 'inherit', timeout: STEP_LIMIT_MS }).status === 0;
}

const mayInstall = process.getuid?.() === 0;
let listsAreFresh = false;

function apt(args: string[], cwd?: string): boolean {
  if (!findProgram('apt-get')) return false;
  if (mayInstall) listsAreFresh ||= run(['apt-get', '-qq', 'update']);
  return run(['apt-get', '-qq', '--yes', '--no-install-recommends', ...args], cwd);
}

/** Unpacked, not installed: that needs no root, and an installed nginx would start serving on port 80. */
function unpackNginx(): void {
  const folder = join(PACKAGES, '.cache/nginx');
  mkdirSync(folder, { recursive: true });
  if (apt(['download', 'nginx'], folder)) {
    for (const archive of readdirSync(folder)) run(['dpkg-deb', '--extract', archive, '.'], folder);
    const program = join(folder, 'usr/sbin/nginx');
    if (existsSync(program)) renameSync(program, join(PACKAGES, '.bin/nginx'));
  }
  rmSync(folder, { recursive: true });
}

if (!findBrowser()) {
  console.error('Installing a browser for the tests…');
  const playwright = join(PACKAGES, 'playwright-core/cli.js');
  const downloaded = run([process.execPath, playwright, 'install', '--no-shell', 'chromium']);
  if (mayInstall && downloaded) run([process.execPath, playwright, 'install-deps', 'chromium']);
  if (mayInstall && !downloaded) apt(['install', 'chromium']);
  if (!findBrowser()) {
    console.error(
      'No browser could be installed. Install Chromium or Chrome, or name one in S5W_TEST_BROWSER.',
    );
    process.exit(1);
  }
}

if (!findProgram('nginx')) unpackNginx();
if (!findProgram('nginx')) console.error('There is no nginx, so the tests that go through it are skipped.');
