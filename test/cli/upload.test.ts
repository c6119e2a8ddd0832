import { execFileSync } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { PNG } from '../contract/target.ts';
import { faults } from '../support/fault-proxy.ts';
import { MIB, seededBytes, sha256, writeSeededFile } from '../support/files.ts';
import { setUp, statesOf } from './command.ts';

describe.concurrent('s5w upload', () => {
  test('files on both sides of the threshold arrive whole, each with one line', async (context) => {
    const { at, upload, stored } = await setUp(context);
    const sizes = [0, 1, 16 * MIB, 16 * MIB + 1];
    const files = await Promise.all(sizes.map((size) => writeSeededFile(at(`${size}.bin`), size)));
    const { status, lines, stderr } = await upload(files.map(({ path }) => path));
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(lines).toHaveLength(4);
    for (const { path, sha256: hash } of files)
      expect(lines.find((line) => line.path === path)).toMatchObject({
        state: 'done',
        file: { folder: 'inbox', public: false, content: { hash } },
      });
    expect(Object.values(await stored()).toSorted()).toEqual(files.map((file) => file.sha256).toSorted());
  });

  test('large content that the bucket holds is not sent', async (context) => {
    const { at, upload, proxy, server } = await setUp(context);
    await server.putFile(null, 'earlier.bin', seededBytes(17 * MIB, 'same'));
    await writeSeededFile(at('again.bin'), 17 * MIB, 'same');
    const { lines } = await upload(['again.bin']);
    expect(lines).toMatchObject([{ state: 'done', file: { name: 'again.bin', deduplicated: true } }]);
    expect(proxy.bodyBytes()).toBeLessThan(1000);
  });

  test('a folder is backed up, and the next night only what changed is sent', async (context) => {
    const { at, s5w, stored, proxy } = await setUp(context);
    for (const name of ['a.bin', 'sub/b.bin', 'big.iso', 'cache/c.bin'])
      await writeSeededFile(at('docs', name), 900);
    const backUp = [
      'upload',
      'docs',
      '-f',
      'nightly',
      '--create-folder',
      '--exclude',
      '*.iso',
      '--exclude',
      'cache',
    ];
    const first = await s5w(backUp);
    expect(first).toMatchObject({ status: 0, stderr: '' });
    expect(first.stdout).toContain('done    docs/a.bin → nightly/a.bin (900 bytes)\n');
    expect(first.stdout).toMatch(/\n2 files: 2 done \(1\.8 kB\)\.\n$/);

    await writeSeededFile(at('docs/new.bin'), 900);
    expect(await s5w([...backUp, '--quiet'])).toMatchObject({ status: 0, stdout: '', stderr: '' });
    expect(proxy.requests('single')).toHaveLength(3);
    expect(Object.keys(await stored('nightly'))).toHaveLength(3);
    const third = await s5w([...backUp, '--json']);
    expect(third.lines.map(({ state, reason }) => `${state} ${reason}`)).toEqual(
      Array(3).fill('skipped already-there'),
    );
  });

  test('a pipe in a folder is skipped with a reason, and one that is named fails', async (context) => {
    const { at, upload } = await setUp(context);
    await mkdir(at('folder'));
    execFileSync('mkfifo', [at('folder/pipe')]);
    expect(await upload(['folder'])).toMatchObject({
      status: 0,
      lines: [{ state: 'skipped', reason: 'not-a-file' }],
    });
    expect(await upload(['folder/pipe'])).toMatchObject({
      status: 1,
      lines: [{ state: 'failed', code: 'not-a-file' }],
    });
  });

  test('the root is used only with --public-root, and --name renames', async (context) => {
    const { at, s5w } = await setUp(context);
    await writeFile(at('-dash.txt'), 'hello');
    const { lines } = await s5w([
      '--json',
      'upload',
      '--public-root',
      '--name',
      'hi; 100%.txt',
      '--',
      '-dash.txt',
    ]);
    expect(lines).toMatchObject([{ state: 'done', file: { name: 'hi; 100%.txt', folder: null } }]);
  });

  test.for([0, 1000, 20 * MIB])('%d bytes arrive from standard input', async (size, context) => {
    const { upload } = await setUp(context);
    const input = seededBytes(size);
    expect(await upload(['-', '--name', 'dump.bin', '--size', String(size)], { input })).toMatchObject({
      status: 0,
      lines: [{ path: '-', state: 'done', file: { content: { hash: sha256(input) } } }],
    });
  });

  test.for([
    [999, 'stream-short'],
    [1001, 'stream-long'],
  ] as const)('%d bytes on standard input, declared as 1000, fail', async ([size, code], context) => {
    const { upload, stored } = await setUp(context);
    const result = await upload(['-', '--name', 'dump.bin', '--size', '1000'], { input: seededBytes(size) });
    expect(result).toMatchObject({ status: 1, lines: [{ path: '-', state: 'failed', code }] });
    expect(await stored()).toEqual({});
  });

  test('--dry-run tells what would be sent, skipped and renamed, and changes nothing', async (context) => {
    const { at, upload, s5w, server, proxy } = await setUp(context);
    await server.putFile('inbox', 'same.txt', 'same');
    await server.putFile('inbox', 'taken.txt', 'theirs');
    for (const name of ['same', 'taken', 'new']) await writeFile(at(`${name}.txt`), name);
    const { status, lines } = await upload(['--dry-run', 'same.txt', 'taken.txt', 'new.txt']);
    expect(status).toBe(0);
    expect(lines.toSorted((a, b) => a.path.localeCompare(b.path))).toMatchObject([
      { plan: 'send', name: 'new.txt', renamed: false },
      { plan: 'skip', reason: 'already-there' },
      { plan: 'send', renamed: true },
    ]);
    const intoNew = await s5w(['upload', '--dry-run', 'new.txt', '--folder', 'fresh', '--create-folder']);
    expect(intoNew.status).toBe(0);
    expect(intoNew.stdout).toContain('would send new.txt → fresh/new.txt');
    expect(proxy.log.filter(({ method }) => method !== 'GET')).toEqual([]);
    expect((await s5w(['queue', '--all', '--json'])).lines).toEqual([]);
  });

  test('image flags reach images only, and a refused image is sent only when asked', async (context) => {
    const { at, upload, s5w, proxy, stored } = await setUp(context);
    await writeFile(at('dot.png'), PNG);
    await writeFile(at('notes.txt'), 'notes');
    let bodies = '';
    proxy.on(
      'single',
      async (exchange) => {
        const body = await exchange.receive();
        bodies += body.toString('latin1');
        await faults.pass()({ ...exchange, forward: () => exchange.forward([body]) });
      },
      { times: 2 },
    );
    const first = await upload([
      'dot.png',
      'notes.txt',
      '--image-format',
      'jpg',
      '--quality',
      '70',
      '--max-width',
      '800',
    ]);
    expect(statesOf(first.lines)).toEqual(['dot.png failed', 'notes.txt done']);
    expect(first.stderr).toContain('s5w retry --send-original');
    for (const [field, value] of Object.entries({ format: 'JPEG', quality: 70, maxWidth: 800 }))
      expect(bodies.split(`name="${field}"\r\n\r\n${value}\r\n`)).toHaveLength(2);
    expect(Object.keys(await stored())).toEqual(['notes.txt']);

    expect((await s5w(['retry', '--send-original'])).status).toBe(0);
    expect((await stored())['dot.png']).toBe(sha256(PNG));
  });
});
