import { setTimeout as sleep } from 'node:timers/promises';
import type { StoredFile } from '../../../shared/entities.ts';
import type { Upload } from '../../../shared/upload.ts';
import { EXIT, UsageError, type Context } from '../context.ts';
import type { Output } from '../output.ts';
import { getUploads, selectUploads } from '../rows.ts';
import { placeOf, shownPath } from '../run/outcome.ts';
import { withSession, type ConnectionOptions, type Session } from '../session.ts';

const USUAL_WAIT_MS = 10_000;
/** Longer than the 30 s in which the server may still make a file whose answer was lost. */
const DOUBTFUL_WAIT_MS = 50_000;
const LOOK_EVERY_MS = 50;

export interface CancelOptions extends ConnectionOptions {
  all?: boolean;
  delete?: boolean;
}

function unwantedFile({ state }: Upload): StoredFile | undefined {
  if (state.kind === 'cancelled') return state.file;
  return state.kind === 'done' ? state.secondCopy : undefined;
}

async function untilSettled(session: Session, waitMs: number, stop: AbortSignal): Promise<void> {
  const deadline = AbortSignal.timeout(waitMs);
  while (!stop.aborted && !deadline.aborted) {
    if ((await session.ask('queue.summary', {})).activity !== 'working') return;
    await sleep(LOOK_EVERY_MS);
  }
}

/** Says whether the upload is off the queue with nothing left on the server. */
async function conclude(
  session: Session,
  output: Output,
  upload: Upload,
  mayDelete: boolean,
): Promise<boolean> {
  const { id, path, state } = upload;
  const print = (word: string, fields: object, remark = ''): void =>
    output.result({ path, state: word, ...fields, id }, `${word} ${shownPath(path)}${remark}`);
  const file = unwantedFile(upload);
  if (file && mayDelete) {
    await session.ask('queue.deleteUnwanted', { id });
    print(state.kind, { deleted: file }, `: deleted ${placeOf(file.folder, file.name)}`);
    return true;
  }
  let error: string | undefined;
  if (file)
    error = `The server made ${placeOf(file.folder, file.name)} all the same. To delete it: s5w cancel --delete ${id}`;
  else if (state.kind === 'cancelled' && state.unsure)
    error = 'The server may have made the file. Look with s5w ls.';
  else if (state.kind === 'cancelling')
    error = 'It will not be sent, but the server has not been told yet. s5w resume tells it.';
  else if (state.kind === 'done' || state.kind === 'skipped') error = 'It had already finished.';
  print(state.kind === 'failed' ? 'cancelled' : state.kind, { file, error }, error && `: ${error}`);
  return error === undefined;
}

export function cancel(context: Context, targets: string[], options: CancelOptions): Promise<number> {
  if (targets.length === 0 && !options.all)
    throw new UsageError('Say what to cancel: numbers from s5w queue, paths, or --all.');
  if (targets.length > 0 && options.all)
    throw new UsageError('--all cannot be combined with numbers or paths.');
  return withSession(context, options, { queue: { runs: 'added' } }, async (session) => {
    const uploads = await selectUploads(session, targets);
    const ids = uploads.map(({ id }) => id);
    // Without ids it also ends the scans that would add more.
    await session.ask('queue.act', { action: 'cancel', ids: options.all ? undefined : ids });
    const waitMs = uploads.some(({ inDoubt }) => inDoubt) ? DOUBTFUL_WAIT_MS : USUAL_WAIT_MS;
    await untilSettled(session, waitMs, context.signal);
    let isClean = true;
    for await (const upload of getUploads(session, ids))
      isClean = (await conclude(session, context.output, upload, options.delete ?? false)) && isClean;
    await session.ask('queue.act', { action: 'remove', ids, states: ['failed'] });
    if (ids.length === 0) context.output.text('Nothing is unfinished.');
    return isClean ? EXIT.ok : EXIT.incomplete;
  });
}
