import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import {
  cleanName,
  couldBeStoredAs,
  familiesFor,
  familyOf,
  searchesFor,
  withSuffix,
} from '../../app/main/pipeline/names.ts';
import { PNG } from '../contract/target.ts';
import { seededBytes } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';

const server = await startTestServer();
afterAll(() => server.close());

describe('a stored name is traced back to the one that was sent', () => {
  const piece = fc.constantFrom(
    'a',
    'Я',
    '😀',
    'e\u0301',
    ' ',
    '.',
    ' (1)',
    ' (12)',
    '%',
    ';',
    '_',
    '/',
    '\t',
    'x'.repeat(120),
  );
  const extension = fc.constantFrom('', '.jpg', '.JPG', '.txt', '.py', '.tar.gz', '.png');
  const name = fc
    .tuple(fc.array(piece, { minLength: 1, maxLength: 5 }), extension)
    .map(([parts, end]) => cleanName(parts.join('') + end));
  const content = fc.constantFrom(PNG, Buffer.from('plain text\n'), seededBytes(50), Buffer.alloc(0));

  test('whatever suffix or extension the server or we add', async () => {
    let folders = 0;
    const property = fc.asyncProperty(name, content, async (wanted, bytes) => {
      const folder = `names ${(folders += 1)}`;
      await server.createFolder(folder);
      for (const sent of [wanted, wanted, withSuffix(wanted, 10), withSuffix(wanted, 10)]) {
        const file = await server.putFile(folder, sent, bytes);
        expect(couldBeStoredAs(wanted, file), `stored as ${file.name}`).toBe(true);
        expect(familiesFor(wanted)).toContain(familyOf(file.name));
        const { broad, narrow } = searchesFor(wanted);
        expect(file.name).toContain(broad);
        expect(narrow.some((search) => file.name.includes(search))).toBe(true);
      }
    });
    await fc.assert(property, { seed: 5, numRuns: 150 });
  });
});

test.each([
  ['report.txt', 'other.txt', 'text'],
  ['app.js', 'app.css', 'text'],
  ['app.js', 'app.css', ''],
  ['data.001', 'data.002', seededBytes(50)],
  ['a (1).txt', 'a.txt', 'text'],
  ['Report.txt', 'report.txt', 'text'],
])('%s is not the stored %s', async (wanted, stored, bytes) => {
  const { name: folder } = await server.createFolder(`other ${crypto.randomUUID()}`);
  expect(couldBeStoredAs(wanted, await server.putFile(folder, stored, bytes))).toBe(false);
});

test('a name that is too long keeps its end, where the file is named', () => {
  const name = cleanName(`${'folder/'.repeat(60)}photo.jpg`);
  expect(name).toHaveLength(255);
  expect(name).toMatch(/-folder-photo\.jpg$/);
});
