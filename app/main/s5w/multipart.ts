import { randomUUID } from 'node:crypto';
import type { StreamedBody } from './transport.ts';

/** Written by hand because `FormData` can neither stream from a file handle at a known length nor be held back. */
export function multipartBody(
  fields: Record<string, string | number | undefined> & { name: string },
  content: Uint8Array | StreamedBody,
): { contentType: string; body: Uint8Array | StreamedBody } {
  const boundary = randomUUID();
  // The server cuts `filename` at `;` and percent-decodes it, so the real name travels in the `name` field.
  const isPlain = /^[\w.-]{1,64}$/.test(fields.name);
  const filename = isPlain ? fields.name : `file${/\.[a-z0-9]{1,16}$/i.exec(fields.name)?.[0] ?? ''}`;
  const part = (disposition: string): string =>
    `--${boundary}\r\nContent-Disposition: form-data; ${disposition}\r\n`;
  const head = Buffer.from(
    Object.entries(fields)
      .filter(([, value]) => value !== undefined)
      .map(([field, value]) => `${part(`name="${field}"`)}\r\n${value}\r\n`)
      .join('') +
      `${part(`name="file"; filename="${filename}"`)}Content-Type: application/octet-stream\r\n\r\n`,
  );
  const tail = Buffer.from(`\r\n--${boundary}--\r\n`);
  const contentType = `multipart/form-data; boundary=${boundary}`;
  if (content instanceof Uint8Array) return { contentType, body: Buffer.concat([head, content, tail]) };

  async function* pieces(inner: StreamedBody): AsyncGenerator<Uint8Array> {
    yield head;
    yield* inner.pieces;
    yield tail;
  }
  return {
    contentType,
    body: { length: head.length + content.length + tail.length, pieces: pieces(content) },
  };
}
