// Packs the app with the real configuration around a stub in place of the Electron binary.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { extractAll } from '@electron/asar';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { beforeAll, expect, test } from 'vitest';
import { ROOT } from '../../scripts/targets.ts';
import { startConnected } from '../desktop/setting.ts';
import { tempFile, tempFolder } from '../support/files.ts';
import { run } from './user.ts';

/** What @electron/fuses looks for: its marker, the format's version, the number of fuses, and Electron's defaults. */
const STUB = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX\x01\x09101100011';

const folder = tempFolder();
const unpacked = join(folder, 'app');
let packed: string;

function filesIn(root: string, below = ''): string[] {
  return readdirSync(join(root, below), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)));
}

beforeAll(async () => {
  const stub = join(folder, 'electron');
  mkdirSync(join(stub, 'resources'), { recursive: true });
  mkdirSync(join(stub, 'locales'));
  writeFileSync(join(stub, 'locales/en-US.pak'), '');
  writeFileSync(join(stub, 'electron'), STUB);
  const options = [`--config.electronDist=${stub}`, `--config.directories.output=${folder}`];
  const builder = join(ROOT, 'node_modules/electron-builder/cli.js');
  await run(ROOT, [process.execPath, builder, '--linux', '--x64', '--dir', ...options]);
  packed = join(folder, 'linux-unpacked');
  extractAll(join(packed, 'resources/app.asar'), unpacked);
});

test('the archive holds the bundles, their icons and their licences, and nothing else', () => {
  const wanted = ['out/desktop', 'out/worker', 'out/renderer', 'resources/tray'].flatMap((part) =>
    filesIn(ROOT, part),
  );
  expect(filesIn(unpacked).sort()).toEqual([...wanted, 'package.json', 'resources/icon.png'].sort());
  expect(readdirSync(join(packed, 'resources'))).not.toContain('app.asar.unpacked');
  expect(readFileSync(join(unpacked, 'out/desktop/main.js.licenses.md'), 'utf8')).toContain('electron-store');
});

test('what the archive holds runs alone, away from any node_modules', async () => {
  const { app, hashes } = await startConnected({ root: unpacked });
  const file = await tempFile('packed.bin', 1000);
  await app.drop(file.path);
  await expect.poll(hashes).toEqual([file.sha256]);
  expect(await app.call('connections.useBuiltIn', {})).toMatchObject({ problem: null });
});

test('the fuses are hardened', async () => {
  const wire: Record<number, unknown> = await getCurrentFuseWire(join(packed, 's5w-uploader'));
  const isOn = (name: keyof typeof FuseV1Options) => wire[FuseV1Options[name]] === '1'.charCodeAt(0);
  const dangerous = [
    'RunAsNode',
    'EnableNodeOptionsEnvironmentVariable',
    'EnableNodeCliInspectArguments',
    'GrantFileProtocolExtraPrivileges',
  ] as const;
  expect(dangerous.filter(isOn)).toEqual([]);
  expect([isOn('OnlyLoadAppFromAsar'), isOn('EnableEmbeddedAsarIntegrityValidation')]).toEqual([true, true]);
});
