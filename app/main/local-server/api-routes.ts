import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { FULL_ACCESS } from '../../shared/entities.ts';
import { Form } from './bodies.ts';
import type { Bucket } from './bucket.ts';
import { SNIFFED_BYTES } from './content-type.ts';
import { presentFile, refuseImageWork, type FileRow } from './files.ts';
import { presentFolder } from './folders.ts';
import { pageOf } from './paging.ts';
import { refuse } from './refusal.ts';
import * as requests from './requests.ts';
import { validate } from './requests.ts';
import { Spool } from './spool.ts';
import { presentUpload } from './uploads.ts';

export type Member = { Params: { id: string } };

function originOf(request: FastifyRequest): string {
  return `http://${request.host}`;
}

function created(reply: FastifyReply, answer: object): object {
  reply.code(201);
  return answer;
}

function fileAnswer(bucket: Bucket, request: FastifyRequest, file: FileRow): object {
  return presentFile(file, originOf(request), bucket.id);
}

function fileRoutes(app: FastifyInstance, bucket: Bucket): void {
  const { files, folders } = bucket;
  app.post('/v1/files', async (request, reply) => {
    const form = request.body instanceof Form ? request.body : undefined;
    const fields = validate(requests.newFile, form?.fields);
    const { filename, content, hash } = form?.file ?? refuse(400, 'No file was uploaded');
    const folder = folders.destination(fields.folder);
    if (requests.wantsImageWork(fields)) refuseImageWork();
    const file = await files.create(
      { folderId: folder.id, name: fields.name || filename },
      content.head(SNIFFED_BYTES),
      {
        hash,
        size: content.length,
        saveAs: (path) => content.moveTo(path),
      },
    );
    return created(reply, fileAnswer(bucket, request, file));
  });
  app.get('/v1/files', (request) => {
    const query = validate(requests.fileQuery, request.query);
    return pageOf(query, files.list(query), (file) => fileAnswer(bucket, request, file));
  });
  app.get<Member>('/v1/files/:id', (request) => fileAnswer(bucket, request, files.get(request.params.id)));
  app.put<Member>('/v1/files/:id', (request) =>
    fileAnswer(bucket, request, files.move(request.params.id, validate(requests.filePlace, request.body))),
  );
  app.delete<Member>('/v1/files/:id', (request, reply) => {
    files.remove(request.params.id);
    return reply.code(204).send();
  });
}

function uploadRoutes(app: FastifyInstance, bucket: Bucket): void {
  const { uploads, folders } = bucket;
  const idOf = (request: FastifyRequest): string => validate(requests.uploadId, request.params).id;
  app.post('/v1/uploads', async (request, reply) => {
    const fields = validate(requests.newUpload, request.body);
    const file = await uploads.adopt(folders.destination(fields.folder), fields);
    if (!file)
      return created(reply, presentUpload(uploads.start(folders.destination(fields.folder), fields)));
    const { name, size } = file;
    const made = fileAnswer(bucket, request, file);
    return created(reply, { id: '', name, size, offset: size, chunkSize: 0, expiresAt: '', file: made });
  });
  app.get('/v1/uploads/:id', (request) => presentUpload(uploads.get(idOf(request))));
  app.patch('/v1/uploads/:id', (request) => {
    const offset = request.headers['upload-offset'];
    const chunk = request.body instanceof Spool ? request.body : undefined;
    return presentUpload(
      uploads.append(idOf(request), offset === undefined ? undefined : Number(offset), chunk),
    );
  });
  app.post('/v1/uploads/:id/complete', async (request, reply) =>
    created(reply, fileAnswer(bucket, request, await uploads.complete(idOf(request)))),
  );
  app.delete('/v1/uploads/:id', (request, reply) => {
    uploads.abort(idOf(request));
    return reply.code(204).send();
  });
}

function folderRoutes(app: FastifyInstance, bucket: Bucket): void {
  const { folders } = bucket;
  app.post('/v1/folders', (request, reply) =>
    created(reply, presentFolder(folders.create(validate(requests.folderFields, request.body)))),
  );
  app.get('/v1/folders', (request) => {
    const query = validate(requests.pageQuery, request.query);
    return pageOf(query, folders.list(query), presentFolder);
  });
  app.get<Member>('/v1/folders/:id', (request) => presentFolder(folders.get(request.params.id)));
  app.put<Member>('/v1/folders/:id', (request) =>
    presentFolder(folders.update(request.params.id, validate(requests.folderFields, request.body))),
  );
  app.delete<Member>('/v1/folders/:id', (request, reply) => {
    bucket.removeFolder(request.params.id);
    return reply.code(204).send();
  });
}

function linkRoutes(app: FastifyInstance, { files, links }: Bucket): void {
  app.post<Member>('/v1/files/:id/link', (request, reply) => {
    const fields = validate(requests.newLink, request.body);
    return created(
      reply,
      links.present(links.issue(files.get(request.params.id), fields), originOf(request)),
    );
  });
  app.get<Member>('/v1/files/:id/links', (request) =>
    links.ofFile(files.get(request.params.id)).map((link) => links.present(link, originOf(request))),
  );
  app.get('/v1/links', (request) => {
    const query = validate(requests.pageQuery, request.query);
    return pageOf(query, links.list(query), (link) => links.present(link, originOf(request)));
  });
  app.delete('/v1/links', () => ({ epoch: links.revokeAll() }));
  app.delete('/v1/links/:id', (request, reply) => {
    links.revoke(validate(requests.linkId, request.params).id);
    return reply.code(204).send();
  });
}

export function apiRoutes(app: FastifyInstance, bucket: Bucket): void {
  app.get('/v1/check', () => ({
    bucket: { id: bucket.id, name: 'built-in' },
    access: { id: FULL_ACCESS, name: 'FULL' },
    expiresAt: null,
    bytes: bucket.blobs.usage(),
  }));
  fileRoutes(app, bucket);
  uploadRoutes(app, bucket);
  folderRoutes(app, bucket);
  linkRoutes(app, bucket);
}
