import type { AppEvent } from '../../shared/contract.ts';
import { formatLinks } from '../../shared/link-text.ts';
import type { Settings } from '../../shared/settings.ts';
import type { WorkerHost } from './worker-host.ts';

/** Each private file costs a request and leaves a link on the server, and a clipboard holds few usefully. */
const MAX_LINKS = 100;

/** The links of a finished batch, for "copy the link when an upload ends". */
export async function linksOfBatch(
  worker: WorkerHost,
  batchId: number,
  { link, linkFormat }: Settings,
): Promise<AppEvent | undefined> {
  const { ids } = await worker.command('queue.list', { batchId, filter: 'done' });
  const uploads = await worker.command('queue.get', { ids: ids.slice(0, 1000) });
  const fileIds = uploads
    .flatMap(({ state }) =>
      (state.kind === 'done' || state.kind === 'skipped') && state.file ? state.file.id : [],
    )
    .slice(0, MAX_LINKS);
  if (!uploads[0] || fileIds.length === 0) return undefined;
  const { connectionId } = uploads[0].destination;
  const links = await worker.command('links.create', { connectionId, fileIds, options: link });
  return { type: 'links-ready', text: formatLinks(links, linkFormat), count: links.length };
}
