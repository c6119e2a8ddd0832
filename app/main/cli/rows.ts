import { resolve, sep } from 'node:path';
import type { Filter, Upload } from '../../shared/upload.ts';
import { refuse } from './causes.ts';
import type { Session } from './session.ts';

const MOST_PER_CALL = 1000;

export async function* getUploads(session: Session, ids: number[]): AsyncGenerator<Upload> {
  for (let from = 0; from < ids.length; from += MOST_PER_CALL)
    yield* await session.ask('queue.get', { ids: ids.slice(from, from + MOST_PER_CALL) });
}

export async function listIds(session: Session, filters: Filter[]): Promise<number[]> {
  const lists = await Promise.all(filters.map((filter) => session.ask('queue.list', { filter })));
  return lists.flatMap(({ ids }) => ids).toSorted((a, b) => a - b);
}

/** Failed uploads count too: they wait for `retry` or `cancel`. */
export function unfinishedIds(session: Session): Promise<number[]> {
  return listIds(session, ['active', 'attention']);
}

async function collect(uploads: AsyncIterable<Upload>): Promise<Upload[]> {
  const all: Upload[] = [];
  for await (const upload of uploads) all.push(upload);
  return all;
}

export async function unfinishedUploads(session: Session): Promise<Upload[]> {
  return collect(getUploads(session, await unfinishedIds(session)));
}

/** A target is an upload's number, or the path of an unfinished file or of a folder above some. None means all. */
export async function selectUploads(session: Session, targets: string[]): Promise<Upload[]> {
  if (targets.length === 0) return unfinishedUploads(session);
  const unfinished = await unfinishedUploads(session);
  const selected = new Map<number, Upload>();
  for (const target of targets) {
    const path = resolve(target);
    const byPath = unfinished.filter((upload) => upload.path === path || upload.path.startsWith(path + sep));
    const byNumber = /^[1-9]\d{0,14}$/.test(target)
      ? await session.ask('queue.get', { ids: [Number(target)] })
      : [];
    const matches = [...byPath, ...byNumber];
    if (matches.length === 0) refuse(`Nothing in the queue matches "${target}". s5w queue lists it.`);
    if (byPath.length > 0 && byNumber.some(({ id }) => !byPath.some((upload) => upload.id === id)))
      refuse(
        `"${target}" is both a number and a path. Give the path as ./${target}, or name the other upload by its path.`,
      );
    for (const upload of matches) selected.set(upload.id, upload);
  }
  return [...selected.values()];
}
