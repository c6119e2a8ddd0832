// bin/s5w.js on the system's Node, with a few lines in place of the command.
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/targets.ts';
import { tempFolder } from '../support/files.ts';
import { begin } from './user.ts';

function launch(command: string | null, ...args: string[]) {
  const root = tempFolder();
  for (const part of ['bin', 'package.json']) cpSync(join(ROOT, part), join(root, part), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  mkdirSync(join(root, 'out/cli'), { recursive: true });
  if (command !== null) writeFileSync(join(root, 'out/cli/s5w.js'), command);
  return begin(root, ['node', 'bin/s5w.js', ...args]);
}

const WAIT = `setInterval(() => {}, 1000); console.log('ready');`;

test('passes on arguments, standard input and the exit status, on a Node that has SQLite', async () => {
  const command = `import 'node:sqlite';
    console.log(JSON.stringify(process.argv.slice(2)));
    process.stdin.pipe(process.stdout);
    process.exitCode = 3;`;
  const started = launch(command, '--version', 'a b', '');
  started.child.stdin.end('input');
  expect(await started.ended).toBe(3);
  expect(started).toMatchObject({ stdout: '["--version","a b",""]\ninput', stderr: '' });
});

test.each([
  ['SIGINT', `process.on('SIGINT', () => process.exit(130));`, 130],
  ['SIGTERM', '', 'SIGTERM'],
  ['SIGKILL', '', 'SIGKILL'],
] as const)('%s to the launcher ends the command', async (signal, handler, ending) => {
  const started = launch(handler + WAIT);
  await expect.poll(() => started.stdout).toBe('ready\n');
  started.child.kill(signal);
  expect(await started.ended).toBe(ending);
});

test('says when the command is not built', async () => {
  const started = launch(null);
  expect(await started.ended).toBe(1);
  expect(started.stderr).toBe('s5w is not built. Run: npm run build\n');
});
