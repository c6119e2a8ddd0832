// Installs the packages unless they are there. Plain JavaScript: the pinned Node is one of them.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mendGlobalGitInstall } from './global-git-install.js';
import { NODE_MAJOR, pinnedNode } from '../bin/pinned-node.js';

const root = join(import.meta.dirname, '..');
const read = (file) =>
  existsSync(join(root, file)) ? JSON.parse(readFileSync(join(root, file), 'utf8')) : {};
const hasNode = () => Number.parseInt(process.versions.node) >= NODE_MAJOR || pinnedNode() !== undefined;

const finishGlobalInstall = mendGlobalGitInstall(root, read('package.json'));

const isComplete = Object.entries(read('package-lock.json').packages).every(
  ([folder, { version, optional }]) => optional || read(join(folder, 'package.json')).version === version,
);

if (!isComplete || !hasNode()) {
  console.error('Installing packages…');
  const flags = [
    // Under `npm install --global <git URL>` this npm would inherit "global".
    '--global=false --location=project --prefix=.',
    '--no-save --include=dev --include=optional --ignore-scripts --no-audit --no-fund',
    // The packages ask for the pinned Node, not for the one that installs them.
    '--engine-strict=false --loglevel=error',
  ];
  const { status } = spawnSync(`npm install ${flags.join(' ')}`, {
    cwd: root,
    shell: true,
    stdio: [0, 2, 2],
  });
  if (status !== 0) process.exit(1);
}
if (!hasNode()) {
  console.error(`npm has no Node.js ${NODE_MAJOR} for this system. Install it, and run the command again.`);
  process.exit(1);
}
finishGlobalInstall?.();
