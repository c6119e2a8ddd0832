// The specification's pipeline on a link without faults: one file at a time, one chunk at a time.
import { createHash } from 'node:crypto';
import { open, type FileHandle } from 'node:fs/promises';
import { FormData, request, type Dispatcher } from 'undici';
import { files, folder, token, url } from './job.ts';

const CHUNK_THRESHOLD = 16 * 1024 * 1024;

interface Session {
  id: string;
  offset: number;
  chunkSize: number;
  file: object | null;
}

async function call<Answer>(
  method: 'POST' | 'PATCH',
  path: string,
  body?: Dispatcher.RequestOptions['body'],
  headers?: Record<string, string>,
): Promise<Answer> {
  const authorization = `Bearer ${token}`;
  const answer = await request(`${url}/v1/${path}`, { method, body, headers: { authorization, ...headers } });
  if (answer.statusCode >= 300) throw new Error(`${path}: ${answer.statusCode} ${await answer.body.text()}`);
  return (await answer.body.json()) as Answer;
}

async function sendWhole(handle: FileHandle, name: string): Promise<void> {
  const form = new FormData();
  form.set('folder', folder);
  form.set('file', new Blob([await handle.readFile()]), name);
  await call('POST', 'files', form);
}

async function sendInChunks(handle: FileHandle, name: string, size: number): Promise<void> {
  const hash = createHash('sha256');
  for await (const piece of handle.createReadStream({ autoClose: false, highWaterMark: 1024 * 1024 })) {
    hash.update(piece);
  }
  const start = JSON.stringify({ name, size, folder, sha256: hash.digest('hex') });
  let session = await call<Session>('POST', 'uploads', start, { 'content-type': 'application/json' });
  if (session.file) return;

  const buffer = Buffer.allocUnsafe(session.chunkSize);
  while (session.offset < size) {
    const { bytesRead } = await handle.read(buffer, { position: session.offset });
    session = await call<Session>('PATCH', `uploads/${session.id}`, buffer.subarray(0, bytesRead), {
      'content-type': 'application/offset+octet-stream',
      'upload-offset': String(session.offset),
    });
  }
  await call('POST', `uploads/${session.id}/complete`);
}

for (const { name, path } of files) {
  const handle = await open(path);
  const { size } = await handle.stat();
  await (size <= CHUNK_THRESHOLD ? sendWhole(handle, name) : sendInChunks(handle, name, size));
  await handle.close();
}
