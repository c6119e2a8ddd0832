import type { Context } from '../context.ts';
import { unfinishedUploads } from '../rows.ts';
import { Run, type RunOptions } from '../run/run.ts';
import { withSession, type ConnectionOptions, type Session } from '../session.ts';

/** Failures of earlier commands were reported by those, and wait for `retry`. */
export async function openIds(session: Session): Promise<number[]> {
  return (await unfinishedUploads(session))
    .filter(({ state }) => state.kind !== 'failed')
    .map(({ id }) => id);
}

async function acceptPublicFolders(session: Session): Promise<void> {
  const places = new Map(
    (await unfinishedUploads(session)).map(({ destination }) => [destination.folder, destination]),
  );
  for (const destination of places.values()) await session.ask('queue.acceptPublic', { destination });
}

export function resume(
  context: Context,
  options: ConnectionOptions & RunOptions & { acceptPublic?: boolean },
): Promise<number> {
  return withSession(context, options, { queue: { runs: 'all' } }, async (session) => {
    const run = await Run.start(context, session, options);
    if (options.acceptPublic) await acceptPublicFolders(session);
    const status = await run.follow({ includes: () => true, ids: () => openIds(session) });
    if (status === 0 && run.report.files === 0 && !options.quiet)
      context.output.text('Nothing is unfinished.');
    return status;
  });
}
