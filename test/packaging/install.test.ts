// Installs the package as a user would. It needs the npm registry, or npm's cache.
import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../scripts/targets.ts';
import { tempFile, tempFolder } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';
import { begin, expectWindowServed, run } from './user.ts';

const CONSUMER = `
  import { S5wClient, type StoredFile } from 's5w-uploader';
  const client = new S5wClient({ url: process.env.S5W_URL!, token: process.env.S5W_TOKEN! });
  const file: StoredFile = await client.uploadContent(new Uint8Array(3), { folder: 'inbox', name: 'library.bin' });
  // @ts-expect-error This would pass if the types were missing.
  void file.nonsense;
  console.log(file.name);
`;

const SOURCES = {
  async tarball() {
    // From a copy without `prepare`, which would build again under the other tests.
    const folder = tempFolder();
    for (const part of ['package.json', 'bin', 'out'])
      cpSync(join(ROOT, part), join(folder, part), { recursive: true });
    await run(folder, ['npm', 'pkg', 'delete', 'scripts.prepare']);
    return join(folder, (await run(folder, ['npm', 'pack', '--silent'])).trim());
  },
  /** The last commit. It installs every development package and builds, so it runs only when asked for. */
  git: async () => `git+file://${ROOT}`,
};

test.for([
  ['tarball', 'local'],
  ['tarball', 'global'],
  ['git', 'local'],
  ['git', 'global'],
] as const)('a %s installs as a %s package', { timeout: 600_000 }, async ([source, scope], { skip }) => {
  skip(source === 'git' && !process.env.S5W_TEST_GIT_INSTALL, 'set S5W_TEST_GIT_INSTALL=1 to run it');
  const home = tempFolder();
  writeFileSync(join(home, 'package.json'), '{ "type": "module" }');
  const where = scope === 'global' ? ['--global', '--prefix', home] : [];
  await run(home, [
    'npm',
    'install',
    '--prefer-offline',
    '--no-audit',
    '--loglevel=error',
    ...where,
    await SOURCES[source](),
  ]);
  const packages = join(
    home,
    scope === 'global' ? 'lib/node_modules/s5w-uploader/node_modules' : 'node_modules',
  );
  expect(readdirSync(packages)).toContain('undici');
  expect(existsSync(join(packages, 'electron'))).toBe(false);

  const server = await startTestServer();
  onTestFinished(() => server.close());
  await server.createFolder('inbox');
  const env = { S5W_URL: server.url, S5W_TOKEN: server.token, S5W_STATE_DIR: tempFolder() };
  const s5w = join(home, scope === 'global' ? 'bin/s5w' : 'node_modules/.bin/s5w');
  const file = await tempFile('note.bin', 1000);
  const printed = await run(home, [s5w, 'upload', file.path, '--folder', 'inbox', '--json'], env);
  expect(JSON.parse(printed)).toMatchObject({ state: 'done', file: { content: { hash: file.sha256 } } });
  await expectWindowServed(begin(home, [s5w, 'ui'], env));

  if (scope === 'global') return;
  writeFileSync(join(home, 'consumer.ts'), CONSUMER);
  const tsc = [process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc'), '--noEmit', '--strict'];
  const nodeTypes = ['--typeRoots', join(ROOT, 'node_modules/@types'), '--types', 'node'];
  await run(home, [...tsc, '--module', 'nodenext', ...nodeTypes, 'consumer.ts']);
  expect(await run(home, [process.execPath, 'consumer.ts'], env)).toBe('library.bin\n');
});
