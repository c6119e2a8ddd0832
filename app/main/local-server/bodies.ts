import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { unescape } from 'node:querystring';
import type { Readable } from 'node:stream';
import { Busboy, type BusboyHeaders } from '@fastify/busboy';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Refusal } from './refusal.ts';
import { Spool, type SpoolSpace } from './spool.ts';

const LARGEST_REQUEST = 32 * 1024 * 1024;
const LONGEST_FILENAME_BYTES = 509;

export class Form {
  readonly fields: Record<string, string> = {};
  file: { filename: string; content: Spool; hash: string } | undefined;
}

export class RequestTooLarge extends Error {}

function roomForBody({ method = '', url = '', rawHeaders }: IncomingMessage): number {
  const requestLine = `${method} ${url} HTTP/1.1\r\n\r\n`;
  return rawHeaders.reduce((room, text) => room - text.length - 2, LARGEST_REQUEST - requestLine.length);
}

export function refuseOversize(request: IncomingMessage): void {
  if (Number(request.headers['content-length']) > roomForBody(request)) throw new RequestTooLarge();
}

function eachPiece(stream: Readable, take: (piece: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const onData = (piece: Buffer): void => {
      try {
        take(piece);
      } catch (error) {
        stream.off('data', onData);
        reject(error as Error);
      }
    };
    stream.on('data', onData).on('end', resolve).on('error', reject);
  });
}

/** Settles only when the whole body has arrived; a request that is cut off rejects. */
export function receive(request: IncomingMessage, take?: (piece: Buffer) => void): Promise<void> {
  let room = roomForBody(request);
  return eachPiece(request, (piece) => {
    room -= piece.length;
    if (room < 0) throw new RequestTooLarge();
    take?.(piece);
  });
}

function formParser(request: IncomingMessage): InstanceType<typeof Busboy> {
  try {
    const limits = { files: 1, fields: 32, fieldSize: 4096 };
    return new Busboy({ headers: request.headers as BusboyHeaders, preservePath: true, limits });
  } catch {
    throw new Refusal(400, 'The form has no boundary');
  }
}

async function receiveForm(request: IncomingMessage, content: Spool): Promise<Form> {
  const form = new Form();
  const parser = formParser(request);
  const parsed = new Promise<void>((resolve, reject) => {
    const refuseForm = (): void => reject(new Refusal(400, 'The form is malformed'));
    parser.on('field', (name, value) => (form.fields[name] = value));
    parser.on('file', (field, stream, given: string | undefined) => {
      stream.on('error', refuseForm);
      if (Buffer.byteLength(given ?? '') > LONGEST_FILENAME_BYTES) refuseForm();
      if (field !== 'file') return void stream.resume();
      const hash = createHash('sha256');
      const filename = unescape(given?.split(';')[0] ?? '');
      stream.on('end', () => (form.file = { filename, content, hash: hash.digest('hex') }));
      eachPiece(stream, (piece) => {
        hash.update(piece);
        content.push(piece);
      }).catch(reject);
    });
    parser.on('finish', resolve).on('error', refuseForm);
  });
  // Its failure is reported below, once the body has ended.
  parsed.catch(() => {});
  await receive(request, (piece) => parser.write(piece));
  parser.end();
  await parsed;
  return form;
}

/** A multipart body becomes a `Form`, JSON its value, and anything else a `Spool`. */
export function acceptBodies(app: FastifyInstance, space: SpoolSpace): void {
  const spools = new WeakMap<FastifyRequest, Spool>();
  const spoolFor = (request: FastifyRequest): Spool => {
    const spool = new Spool(space);
    spools.set(request, spool);
    return spool;
  };
  const parseJson = app.getDefaultJsonParser('remove', 'remove');

  app.removeAllContentTypeParsers();
  app.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, text, done) =>
    parseJson(request, text || '{}', done),
  );
  app.addContentTypeParser('multipart/form-data', (request: FastifyRequest) =>
    receiveForm(request.raw, spoolFor(request)),
  );
  app.addContentTypeParser('*', async (request: FastifyRequest) => {
    const spool = spoolFor(request);
    await receive(request.raw, (piece) => spool.push(piece));
    return spool;
  });
  // Unlike `onResponse`, this runs when the client has gone, and never before the handler has finished.
  app.addHook('onSend', (request, _reply, _payload, done) => {
    spools.get(request)?.release();
    done();
  });
}
