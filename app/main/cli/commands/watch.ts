import { resolve } from 'node:path';
import { describeProblem, kindOf, unwrap, type ProblemCode } from '../../../shared/problem.ts';
import type { Hold } from '../../../shared/summary.ts';
import { causeOf } from '../causes.ts';
import { unlessStopped, type Context } from '../context.ts';
import {
  destinationOf,
  imageOf,
  createFolder,
  type ContentFlags,
  type DestinationFlags,
} from '../destination.ts';
import { shortHash } from '../known-servers.ts';
import { shownPath } from '../run/outcome.ts';
import { Run, type RunOptions } from '../run/run.ts';
import { withSession, type ConnectionOptions, type Session } from '../session.ts';
import { openIds } from './resume.ts';

export interface WatchOptions extends ConnectionOptions, DestinationFlags, ContentFlags, RunOptions {
  limit?: number;
}

/** These can be mended while the command runs. For the others it ends, so that whatever started it notices. */
const WORTH_WAITING_FOR: ProblemCode[] = ['quota', 'server-disk-full', 'drive-missing', 'local-disk-full'];

function endsTheWatch({ problem }: Hold): boolean {
  return kindOf(problem) === 'needs-user' && !WORTH_WAITING_FOR.includes(problem.code);
}

/** Other commands say these things when they end. */
function tellTroubles({ service }: Session, { output }: Context): void {
  let held: ProblemCode[] = [];
  service.subscribe((event) => {
    if (event.type === 'state')
      for (const { problem } of event.state.watches) if (problem) output.noteOnce(causeOf(problem).error);
    if (event.type !== 'queue') return;
    for (const { path, state } of event.uploads) {
      if (state.kind !== 'unconfirmed') continue;
      output.noteOnce(
        `${shownPath(path)} is unconfirmed, and is checked again. ${describeProblem(state.problem)}`,
      );
    }
    const holds = event.summary.holds.filter(({ problem }) => WORTH_WAITING_FOR.includes(problem.code));
    for (const { problem } of holds.filter((hold) => !held.includes(hold.problem.code)))
      output.note(`${describeProblem(problem)} The uploads go on once that is mended.`);
    held = holds.map(({ problem }) => problem.code);
  });
}

async function checkDestination(
  session: Session,
  run: Run,
  folder: string | null,
  create: boolean,
): Promise<void> {
  unwrap(await run.patience.insist(() => session.checkedConnection()));
  if (folder !== null && create) await createFolder(session, run.patience, folder);
}

export function watch(context: Context, typed: string, options: WatchOptions): Promise<number> {
  const destination = destinationOf(options);
  const path = resolve(typed);
  const name = `watch-${shortHash(JSON.stringify([path, destination.folder]))}`;
  return withSession(context, options, { queue: { name, runs: 'all' } }, async (session) => {
    tellTroubles(session, context);
    const run = await Run.start(context, session, options, true);
    await unlessStopped(
      context.signal,
      checkDestination(session, run, destination.folder, options.createFolder ?? false),
    );
    const { exclude } = options;
    unwrap(await session.service.watchUntilClosed({ path, destination, exclude, image: imageOf(options) }));
    if (!options.quiet) context.output.note(`Watching ${path}. Ctrl-C stops it.`);
    return run.follow({
      includes: () => true,
      ids: () => openIds(session),
      isOver: ({ holds }) => holds.some(endsTheWatch) || run.report.hasCause('folder-missing'),
    });
  });
}
