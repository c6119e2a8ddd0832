import { transition, type Action } from '../../../shared/upload.ts';
import { refuse } from '../causes.ts';
import { EXIT, type Context } from '../context.ts';
import { selectUploads } from '../rows.ts';
import { Run, type RunOptions } from '../run/run.ts';
import { withSession, type ConnectionOptions } from '../session.ts';

export interface RetryOptions extends ConnectionOptions, RunOptions {
  markDone?: boolean;
  uploadAgain?: boolean;
  sendOriginal?: boolean;
}

function actionsFor({ markDone, uploadAgain, sendOriginal }: RetryOptions): {
  actions: Action[];
  fits: string;
} {
  if (markDone) return { actions: ['mark-done'], fits: 'unconfirmed' };
  if (uploadAgain) return { actions: ['upload-again'], fits: 'unconfirmed' };
  if (sendOriginal) return { actions: ['send-original'], fits: 'an image that the server refused' };
  return { actions: ['retry', 'check-again', 'send-next'], fits: 'unfinished' };
}

export function retry(context: Context, targets: string[], options: RetryOptions): Promise<number> {
  return withSession(context, options, { queue: { runs: 'added' } }, async (session) => {
    const run = await Run.start(context, session, options);
    const { actions, fits } = actionsFor(options);
    const chosen = (await selectUploads(session, targets)).flatMap(({ id, state }) => {
      const action = actions.find((candidate) => transition(state, candidate) !== undefined);
      return action ? [{ id, action }] : [];
    });
    if (chosen.length === 0) {
      if (targets.length > 0) refuse(`None of these uploads is ${fits}.`);
      context.output.text(`No upload is ${fits}.`);
      return EXIT.ok;
    }
    for (const [action, rows] of Map.groupBy(chosen, (row) => row.action))
      await session.ask('queue.act', { action, ids: rows.map(({ id }) => id) });
    const ids = new Set(chosen.map(({ id }) => id));
    return run.follow({ includes: ({ id }) => ids.has(id), ids: async () => [...ids] });
  });
}
