import type { Input } from '../../../shared/contract.ts';
import type { Folder, Page, StoredFile } from '../../../shared/entities.ts';
import { formatBytes } from '../../../shared/format.ts';
import { EXIT, unlessStopped, type Context } from '../context.ts';
import { destinationOf, type DestinationFlags } from '../destination.ts';
import { hasReader } from '../output.ts';
import { CONNECTION_ID, withSession, type ConnectionOptions } from '../session.ts';

const PAGE_SIZE = 100;

export interface ListOptions extends ConnectionOptions, DestinationFlags {
  search?: string;
  sort?: Input<'files.list'>['sort'];
  reverse?: boolean;
}

function describeFolder({ name, public: isPublic, retention }: Folder): string {
  const deleting =
    retention.id === 0
      ? ''
      : `  (files are deleted after a ${retention.name.toLowerCase().replace('_', ' ')})`;
  return `${isPublic ? 'PUBLIC ' : 'private'}  ${name}${deleting}`;
}

function describeFile({ id, name, content, createdAt }: StoredFile): string {
  return `${id}  ${createdAt.slice(0, 16).replace('T', ' ')}  ${formatBytes(content.size).padStart(9)}  ${name}`;
}

async function printPages<Item extends object>(
  { output, signal }: Context,
  getPage: (page: number) => Promise<Page<Item>>,
  describe: (item: Item) => string,
): Promise<number> {
  for (let page = 1; ; page += 1) {
    const { meta, data } = await unlessStopped(signal, getPage(page));
    for (const item of data) output.result(item, describe(item));
    if (meta.total === 0 && !output.json) output.note('Nothing is there.');
    if (page >= meta.pages || !hasReader()) return EXIT.ok;
  }
}

export function ls(context: Context, typed: string | undefined, options: ListOptions): Promise<number> {
  const { search, sort = 'name', reverse, publicRoot } = options;
  const folder = (typed ?? options.folder)?.replace(/\/$/, '');
  const destination = folder !== undefined || publicRoot ? destinationOf({ folder, publicRoot }) : undefined;
  return withSession(context, options, {}, async (session) => {
    await session.usableConnection();
    if (!destination)
      return printPages(
        context,
        (page) => session.ask('folders.list', { connectionId: CONNECTION_ID, search, page }),
        describeFolder,
      );
    const query = { destination, search, sort, dir: reverse ? 'desc' : 'asc', limit: PAGE_SIZE } as const;
    return printPages(context, (page) => session.ask('files.list', { ...query, page }), describeFile);
  });
}
