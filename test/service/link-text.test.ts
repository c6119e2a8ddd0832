import { expect, test } from 'vitest';
import type { SharedLink } from '../../app/shared/contract.ts';
import type { Link } from '../../app/shared/entities.ts';
import { formatLinks } from '../../app/shared/link-text.ts';

const image: SharedLink = {
  fileId: 'a',
  name: 'a "b".png',
  mime: 'image/png',
  url: 'https://h/o/a',
  signed: null,
};
const report: SharedLink = {
  ...image,
  name: '[x](y) <i>&.pdf',
  mime: 'application/pdf',
  url: 'https://h/t/(1)?a&b',
};

test('names and addresses stay text in every format', () => {
  expect(formatLinks([image, report], 'text')).toBe('https://h/o/a\nhttps://h/t/(1)?a&b');
  expect(formatLinks([image, report], 'markdown').split('\n')).toEqual([
    '![a "b".png](https://h/o/a)',
    String.raw`[\[x\](y) \<i\>\&.pdf](https://h/t/%281%29?a&b)`,
  ]);
  expect(formatLinks([image, report], 'html').split('\n')).toEqual([
    '<img src="https://h/o/a" alt="a &#34;b&#34;.png">',
    '<a href="https://h/t/(1)?a&#38;b">[x](y) &#60;i&#62;&#38;.pdf</a>',
  ]);
});

test('an image with a download limit is linked, not embedded', () => {
  const limited = { ...image, signed: { maxDownloads: 1 } as Link };
  expect(formatLinks([limited], 'markdown')).toBe('[a "b".png](https://h/o/a)');
});
