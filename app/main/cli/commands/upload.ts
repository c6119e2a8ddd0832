import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Input } from '../../../shared/contract.ts';
import { unwrap } from '../../../shared/problem.ts';
import { causeOf, problemIn } from '../causes.ts';
import { EXIT, unlessStopped, UsageError, type Context } from '../context.ts';
import {
  destinationOf,
  imageOf,
  createFolder,
  type ContentFlags,
  type DestinationFlags,
} from '../destination.ts';
import { STANDARD_INPUT } from '../run/outcome.ts';
import { Report } from '../run/report.ts';
import { Run, type RunOptions } from '../run/run.ts';
import { withSession, type ConnectionOptions, type Session } from '../session.ts';
import { dryRun } from './dry-run.ts';

export interface UploadOptions extends ConnectionOptions, DestinationFlags, ContentFlags, RunOptions {
  name?: string;
  size?: number;
  limit?: number;
  dryRun?: boolean;
}

function checkSources(paths: string[], { name, size, dryRun }: UploadOptions): void {
  const isStream = paths.includes(STANDARD_INPUT);
  if (name?.trim() === '') throw new UsageError('The name is empty.');
  if (isStream && paths.length > 1) throw new UsageError('Standard input (-) cannot be combined with paths.');
  if (isStream && (name === undefined || size === undefined))
    throw new UsageError(
      'Standard input (-) needs --name and --size: the server must know both at the start.',
    );
  if (isStream && dryRun) throw new UsageError('--dry-run cannot look at standard input.');
  if (isStream) return;
  if (size !== undefined) throw new UsageError('--size is only for standard input (-).');
  if (
    name !== undefined &&
    (paths.length > 1 || statSync(paths[0]!, { throwIfNoEntry: false })?.isDirectory())
  )
    throw new UsageError('--name is for a single file.');
}

async function add(session: Session, drop: Input<'queue.add'>, size: number | undefined): Promise<number> {
  const { destination, image, name } = drop;
  const { batchId } =
    name !== undefined && size !== undefined
      ? unwrap(await session.service.uploadStandardInput({ destination, image, name, size }))
      : await session.ask('queue.add', drop);
  return batchId;
}

export async function upload(context: Context, typed: string[], options: UploadOptions): Promise<number> {
  const destination = destinationOf(options);
  checkSources(typed, options);
  const paths = [...new Set(typed.map((path) => (path === STANDARD_INPUT ? path : resolve(path))))];
  const drop = { paths, destination, image: imageOf(options), exclude: options.exclude, name: options.name };
  if (options.dryRun) return dryRun(context, drop, options);

  let wasAccepted = false;
  try {
    return await withSession(context, options, { queue: { runs: 'added' } }, async (session) => {
      const run = await Run.start(context, session, options);
      if (options.createFolder && destination.folder !== null)
        await unlessStopped(context.signal, createFolder(session, run.patience, destination.folder));
      const batchId = await add(session, drop, options.size);
      wasAccepted = true;
      const status = await run.follow({
        includes: (row) => row.batchId === batchId,
        ids: async () => (await session.ask('queue.list', { batchId })).ids,
        // A nightly backup would otherwise add a row for every unchanged file, every night.
        tidy: async () =>
          run.report.total('skipped') > 0 &&
          session.service.call('queue.act', { action: 'remove', batchId, states: ['skipped'] }),
      });
      // Even with --quiet: an empty folder may be a drive that is not mounted.
      if (status === EXIT.ok && run.report.files === 0) context.output.note('There is no file to upload.');
      return status;
    });
  } catch (error) {
    if (wasAccepted || context.signal.aborted) throw error;
    const report = new Report(context.output, options);
    for (const path of paths) report.add({ path, state: 'failed', ...causeOf(problemIn(error)) });
    report.conclude();
    return EXIT.incomplete;
  }
}
