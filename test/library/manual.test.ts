import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { tempFolder, writeSeededFile } from '../support/files.ts';
import { CONTENT, test } from './bucket.ts';

const ROOT = join(import.meta.dirname, '../..');
const manual = readFileSync(join(ROOT, 'docs/library.md'), 'utf8');
const examples = [...manual.matchAll(/^```js\n(.*?)^```/gms)].map(([, code], index) => ({
  code,
  number: index + 1,
}));
// Later examples use the client that the first one makes.
const CLIENT = `globalThis.s5w = new (await import('s5w-uploader')).S5wClient({ url: process.env.S5W_URL, token: process.env.S5W_TOKEN });`;

test.for(examples)(
  'example $number of the manual stores a file, using the built package',
  async ({ code }, { bucket }) => {
    const cwd = tempFolder();
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(ROOT, join(cwd, 'node_modules/s5w-uploader'), 'junction');
    const { sha256 } = await writeSeededFile(join(cwd, 'backup.tar'), CONTENT.length);
    await bucket.server.createFolder('backups');
    writeFileSync(join(cwd, 'example.mjs'), `${CLIENT}\n${code}`);
    const env = { ...process.env, S5W_URL: bucket.server.url, S5W_TOKEN: bucket.server.token };
    await promisify(execFile)(process.execPath, ['example.mjs'], { cwd, env });
    expect(await bucket.hashes()).toContain(sha256);
  },
);
