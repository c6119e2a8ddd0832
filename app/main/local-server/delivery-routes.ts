import { basename, dirname } from 'node:path';
import send from '@fastify/send';
import { create as contentDisposition } from 'content-disposition';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Member } from './api-routes.ts';
import type { Bucket } from './bucket.ts';
import type { FileRow } from './files.ts';
import { ATTACHMENT, type Grant } from './links.ts';
import { refuse } from './refusal.ts';
import { nowSeconds } from './time.ts';

const SHOWN_INLINE = /^(image\/(?!svg)|video\/|audio\/|text\/plain$)/;

const WITHOUT_TOKEN = { config: { withoutToken: true } };

async function deliver(
  bucket: Bucket,
  reply: FastifyReply,
  file: FileRow | undefined,
  grant?: Grant,
): Promise<FastifyReply> {
  if (!file || (file.expiresAt ?? Infinity) <= nowSeconds()) refuse(404, 'File not found');
  const { raw: request } = reply.request;
  // Ranges would let one counted download be spread over many requests.
  const counted = grant !== undefined && grant.maxDownloads !== null;
  const path = bucket.blobs.pathOf(file.hash);
  const { statusCode, headers, stream } = await send(request, basename(path), {
    root: dirname(path),
    acceptRanges: !counted,
    cacheControl: false,
    contentType: false,
  });
  if (statusCode >= 400) {
    reply.header('content-range', `bytes */${file.size}`);
    refuse(statusCode, 'This content cannot be delivered as requested');
  }
  try {
    if (counted && statusCode === 200 && request.method === 'GET') bucket.links.countDownload(grant);
  } catch (error) {
    stream.destroy();
    throw error;
  }
  const inline = SHOWN_INLINE.test(file.mime) && grant?.disposition !== ATTACHMENT;
  return reply
    .code(statusCode)
    .headers({
      ...headers,
      'content-type': file.mime.startsWith('text/') ? `${file.mime}; charset=utf-8` : file.mime,
      'content-disposition': contentDisposition(file.name, { type: inline ? 'inline' : 'attachment' }),
      'cache-control': 'private, no-cache',
      // Stored content gets no scripts and an origin of its own, whatever a browser takes it for.
      'content-security-policy': 'sandbox',
      'x-content-type-options': 'nosniff',
    })
    .send(stream);
}

export function deliveryRoutes(app: FastifyInstance, bucket: Bucket): void {
  app.get<Member>('/p/:id', (request, reply) => deliver(bucket, reply, bucket.files.find(request.params.id)));
  app.get<Member>(`/o/${bucket.id}/:id`, WITHOUT_TOKEN, (request, reply) => {
    const file = bucket.files.find(request.params.id);
    return deliver(bucket, reply, file?.public ? file : undefined);
  });
  app.get<Member>('/t/:id', WITHOUT_TOKEN, (request, reply) => {
    const grant = bucket.links.verify(request.params.id);
    return deliver(bucket, reply, bucket.files.find(grant.fileId), grant);
  });
}
