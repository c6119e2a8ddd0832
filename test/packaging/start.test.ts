// scripts/start.ts beside a pretended `electron` package, so that nothing is downloaded.
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/targets.ts';
import { tempFolder } from '../support/files.ts';
import { begin, expectWindowServed } from './user.ts';

function start(display: string, binary?: string) {
  const root = tempFolder();
  const electron = join(root, 'node_modules/electron');
  mkdirSync(join(electron, 'dist'), { recursive: true });
  for (const part of ['scripts', 'package.json'])
    cpSync(join(ROOT, part), join(root, part), { recursive: true });
  for (const part of ['bin', 'node_modules/playwright-core']) symlinkSync(join(ROOT, part), join(root, part));
  writeFileSync(join(electron, 'install.js'), 'console.error("a long stack trace")');
  if (binary) {
    writeFileSync(join(electron, 'path.txt'), 'electron');
    writeFileSync(join(electron, 'dist/electron'), `#!/bin/sh\n${binary}`, { mode: 0o755 });
  }
  const env = {
    DISPLAY: display,
    WAYLAND_DISPLAY: '',
    ELECTRON_RUN_AS_NODE: '1',
    S5W_STATE_DIR: tempFolder(),
  };
  return { root, started: begin(root, [process.execPath, 'scripts/start.ts', 'a.txt'], env) };
}

test('runs Electron on the checkout', async () => {
  const { root, started } = start(':0', 'echo "$@" "$ELECTRON_RUN_AS_NODE"');
  expect(await started.ended).toBe(0);
  expect(started).toMatchObject({ stdout: `${root} a.txt \n`, stderr: '' });
});

test.runIf(process.platform === 'linux').each([
  ['', undefined, /^There is no display, so .* browser instead\.\n$/],
  [':0', undefined, /^Downloading Electron…\nElectron could not be downloaded .*\n$/],
  [':0', 'kill -TRAP $$', /^Electron could not start .*\n$/],
])('falls back to a browser with display "%s" and binary %s', async (display, binary, line) => {
  const { started } = start(display, binary);
  await expectWindowServed(started);
  expect(started.stderr).toMatch(line);
  started.child.kill('SIGINT');
  expect(await started.ended).toBe(0);
});
