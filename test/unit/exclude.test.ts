import { expect, test } from 'vitest';
import { excluder, LITTER_PATTERNS } from '../../app/main/queue/exclude.ts';

test.each([
  ['*.log', 'deep/down/app.LOG', true],
  ['*.log', 'app.log.txt', false],
  ['node_modules/', 'a/node_modules/b/index.js', true],
  ['/build', 'build/out.js', true],
  ['/build', 'src/build/out.js', false],
  ['./raw/*.cr2', 'raw/a.cr2', true],
  ['*', '.hidden', true],
  ['copy (1).txt', 'copy (1).txt', true],
  ['!important', 'other', false],
])('%s against %s: %s', (pattern, path, isExcluded) => {
  expect(excluder([pattern])(path)).toBe(isExcluded);
});

test('litter is told from documents', () => {
  const isLitter = excluder(LITTER_PATTERNS);
  const litter = [
    'a.zip.part',
    'sub/~$report.docx',
    '.DS_Store',
    '$RECYCLE.BIN/x',
    'lost+found/1',
    '.~lock.a.odt#',
    '.a.swp',
  ];
  expect([...litter, 'party.jpg', 'report.docx', '.env'].filter(isLitter)).toEqual(litter);
});
