import { formatBytes, formatPartOf } from '../../../shared/format.ts';
import { isFinished, storedFileOf, type Upload } from '../../../shared/upload.ts';
import { causeOf } from '../causes.ts';
import { EXIT, type Context } from '../context.ts';
import type { Output } from '../output.ts';
import { getUploads, listIds, unfinishedIds } from '../rows.ts';
import { placeOf, problemOfState, shownPath } from '../run/outcome.ts';
import { withSession } from '../session.ts';

function printRow(output: Output, upload: Upload, idColumns: number): void {
  const { id, path, name, size, confirmedBytes, destination, state } = upload;
  const problem = problemOfState(state);
  const cause = problem && causeOf(problem);
  const sent = isFinished(state.kind) ? '' : `${formatPartOf(confirmedBytes, size)} of `;
  const amount = `${sent}${formatBytes(size)}`;
  const { folder } = destination;
  // The saved state does not tell whether the command that was at work on it still runs.
  const word = ['queued', 'active', 'waiting'].includes(state.kind) ? 'unfinished' : state.kind;
  output.result(
    { id, path, state: word, name, folder, size, confirmedBytes, file: storedFileOf(state), ...cause },
    `${String(id).padStart(idColumns)}  ${word.padEnd(11)} ${shownPath(path)} → ${placeOf(folder, name)} (${amount})${cause ? `: ${cause.error}` : ''}`,
  );
}

export function queue(context: Context, options: { all?: boolean }): Promise<number> {
  const { output } = context;
  return withSession(context, {}, { queue: { runs: 'none', readOnly: true } }, async (session) => {
    const ids = await (options.all ? listIds(session, ['all']) : unfinishedIds(session));
    for await (const upload of getUploads(session, ids)) printRow(output, upload, String(ids.at(-1)).length);
    if (ids.length === 0) output.text('Nothing is unfinished.');
    return EXIT.ok;
  });
}
