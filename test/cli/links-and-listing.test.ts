import { writeFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { setUp } from './command.ts';

const LINK_REQUEST = /^POST .*\/link$/;

describe.concurrent('links', () => {
  test('--link prints nothing but a link, which works until it is revoked', async (context) => {
    const { at, s5w, upload, proxy } = await setUp(context);
    await writeFile(at('note.txt'), 'shared');
    expect((await upload(['note.txt'])).lines[0]).not.toHaveProperty('link');
    expect(proxy.requests(LINK_REQUEST)).toEqual([]);

    const { stdout, stderr } = await s5w(['upload', 'note.txt', '--folder', 'inbox', '--link']);
    expect(stdout).toMatch(/^http\S+\n$/);
    expect(await (await fetch(stdout)).text()).toBe('shared');
    const [, linkId] = /s5w revoke (\d+)/.exec(stderr)!;
    expect((await s5w(['revoke', linkId!])).status).toBe(0);
    expect((await fetch(stdout)).ok).toBe(false);
  });

  test('a link has the expiry and the download limit that were asked for', async (context) => {
    const { at, upload, server, proxy } = await setUp(context);
    await writeFile(at('once.txt'), 'once');
    proxy.on(LINK_REQUEST, faults.answer(503));
    const [line] = (await upload(['once.txt', '--link-expires', '2h', '--link-downloads', '1'])).lines;
    expect(await server.request('GET', `/v1/files/${line.file.id}/links`)).toMatchObject([
      { id: line.linkId, maxDownloads: 1, expiresAt: line.linkExpiresAt },
    ]);
    expect((Date.parse(line.linkExpiresAt) - Date.parse(line.file.createdAt)) / 3_600_000).toBeCloseTo(2, 1);
    expect(await (await fetch(line.link)).text()).toBe('once');
  });

  test('a public file gets its public address, also as Markdown', async (context) => {
    const { s5w, server, proxy } = await setUp(context);
    const file = await server.putFile(null, '[a].txt', 'open');
    const { stdout, stderr } = await s5w([
      'link',
      file.id,
      '--link-format',
      'markdown',
      '--link-downloads',
      '3',
    ]);
    expect(stdout).toBe(`[\\[a\\].txt](${file.publicUrl!.replace(server.url, proxy.url)})\n`);
    expect(stderr).toContain('no expiry or download limit');
  });

  test('a link that cannot be made leaves the file done, and the exit status tells', async (context) => {
    const { at, upload, proxy } = await setUp(context);
    await writeFile(at('a.txt'), 'a');
    proxy.on(LINK_REQUEST, faults.refuse(422, 'No links here'));
    expect(await upload(['a.txt', '--link'])).toMatchObject({
      status: 1,
      lines: [{ state: 'done', error: expect.stringContaining('No links here') }],
    });
  });
});

test('ls lists folders, and every page of the files in one', async (context) => {
  const { s5w, start, server, proxy } = await setUp(context);
  await server.createFolder('site', { public: true, retention: 2 });
  await server.putFile(null, 'root.txt', 'root');
  const names = Array.from({ length: 220 }, (_, index) => `${String(index).padStart(3, '0')}.txt`);
  for (const name of names) await server.putFile('inbox', name, name);
  const namesIn = async (...args: string[]) =>
    (await s5w(['ls', '--json', ...args])).lines.map(({ name }) => name);

  const { stdout } = await s5w(['ls']);
  expect(stdout).toContain('private  inbox\n');
  expect(stdout).toContain('PUBLIC   site  (files are deleted after a week)\n');
  expect(await namesIn('inbox')).toEqual(names);
  expect(await namesIn('inbox', '--search', '99', '--reverse')).toEqual(['199.txt', '099.txt']);
  expect(await namesIn('--public-root')).toEqual(['root.txt']);
  expect(await s5w(['ls', 'nowhere', '--json'])).toMatchObject({
    status: 1,
    lines: [{ code: 'folder-missing' }],
  });

  const before = proxy.requests('list').length;
  const unread = start(['ls', 'inbox']);
  unread.child.stdout.destroy();
  expect(await unread.ended).toMatchObject({ status: 0, stderr: '' });
  expect(proxy.requests('list').length - before).toBeLessThan(3);
});
