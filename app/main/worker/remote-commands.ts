import pLimit from 'p-limit';
import type { Handlers, REMOTE_COMMANDS, SharedLink } from '../../shared/contract.ts';
import type { StoredFile } from '../../shared/entities.ts';
import { ProblemError } from '../../shared/problem.ts';
import type { LinkOptions } from '../../shared/settings.ts';
import type { S5wApi } from '../s5w/api.ts';
import { ConflictError, NotFoundError, ValidationError } from '../s5w/errors.ts';
import { download } from './download.ts';

const FOLDER_NAME = /^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,99}$/u;
/** The server has ten database connections for everyone. */
const PARALLEL_REQUESTS = 6;

function folderName(typed: string): string {
  const name = typed.trim().normalize('NFC');
  if (!FOLDER_NAME.test(name)) throw new ProblemError('folder-name-invalid');
  return name;
}

/** Stops at the first failure, so that no more links are made for an answer that nobody gets. */
async function mapInParallel<Item, Value>(
  items: Item[],
  work: (item: Item) => Promise<Value>,
): Promise<Value[]> {
  const limit = pLimit(PARALLEL_REQUESTS);
  return limit.map(items, work).finally(() => limit.clearQueue());
}

async function share(api: S5wApi, file: StoredFile, options: LinkOptions): Promise<SharedLink> {
  const facts = { fileId: file.id, name: file.name, mime: file.content.mime };
  if (file.publicUrl) return { ...facts, url: file.publicUrl, signed: null };
  const signed = await api.createLink(file.id, {
    ttl: options.ttlSeconds,
    maxDownloads: options.maxDownloads ?? undefined,
    revocable: true,
  });
  return { ...facts, url: signed.url, signed };
}

/** The server takes name and folder together, so the half that is to stay is read first. */
async function relocate(
  api: S5wApi,
  fileId: string,
  change: { name: string } | { folder: string | null },
): Promise<StoredFile> {
  const { name, folder } = { ...(await api.getFile(fileId)), ...change };
  if (name === '') throw new ProblemError('invalid-input', { reason: 'A file name cannot be empty.' });
  return api.updateFile(fileId, { name, folder }).catch((error: unknown) => {
    throw error instanceof ConflictError ? new ProblemError('name-taken', { name }) : error;
  });
}

export function remoteCommands(
  apiFor: (connectionId: string) => S5wApi,
  closing: AbortSignal,
): Handlers<typeof REMOTE_COMMANDS> {
  return {
    'folders.list': ({ connectionId, ...query }) =>
      apiFor(connectionId).listFolders({ ...query, limit: 100 }),
    'folders.get': ({ connectionId, name }) =>
      apiFor(connectionId)
        .getFolder(name.trim())
        .catch((error: unknown) => {
          const isMissing =
            (error instanceof NotFoundError || error instanceof ValidationError) && error.fromS5w;
          throw isMissing ? new ProblemError('folder-missing', { folder: name }) : error;
        }),
    'folders.create': ({ connectionId, name }) =>
      apiFor(connectionId)
        .createPrivateFolder(folderName(name))
        .catch((error: unknown) => {
          throw error instanceof ConflictError ? new ProblemError('folder-exists', { folder: name }) : error;
        }),
    'files.list': ({ destination: { connectionId, folder }, ...query }) =>
      apiFor(connectionId).listFiles({ ...query, folder }),
    'files.rename': ({ connectionId, fileId, name }) =>
      relocate(apiFor(connectionId), fileId, { name: name.trim() }),
    'files.move': ({ connectionId, fileId, folder }) => relocate(apiFor(connectionId), fileId, { folder }),
    'files.delete': ({ connectionId, fileId }) => apiFor(connectionId).deleteFile(fileId),
    'files.download': ({ connectionId, fileId, directory }) =>
      download(apiFor(connectionId), fileId, directory, closing),
    'links.create': async ({ connectionId, fileIds, options }) => {
      const api = apiFor(connectionId);
      const files = await mapInParallel(fileIds, (id) => api.getFile(id));
      return mapInParallel(files, (file) => share(api, file, options));
    },
    'links.list': ({ connectionId, fileId }) => apiFor(connectionId).listLinks(fileId),
    'links.revoke': ({ connectionId, linkId }) => apiFor(connectionId).revokeLink(linkId),
  };
}
