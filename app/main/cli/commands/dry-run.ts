import type { Input, PlannedUpload } from '../../../shared/contract.ts';
import { formatBytes } from '../../../shared/format.ts';
import { causeOf } from '../causes.ts';
import { EXIT, unlessStopped, type Context } from '../context.ts';
import { count } from '../output.ts';
import { placeOf, shownPath, SKIP_REASONS } from '../run/outcome.ts';
import { withSession, type ConnectionOptions } from '../session.ts';

function describePlan(planned: PlannedUpload, folder: string | null): string {
  const start = `would ${planned.plan} ${shownPath(planned.path)}`;
  if (planned.plan === 'skip') return `${start} (${SKIP_REASONS[planned.reason]})`;
  if (planned.plan === 'fail') return `${start}: ${causeOf(planned.problem).error}`;
  const renaming = planned.renamed ? ', renamed because the name is taken' : '';
  return `${start} → ${placeOf(folder, planned.name)} (${formatBytes(planned.size)}${renaming})`;
}

function lineOf(planned: PlannedUpload): object {
  if (planned.plan !== 'fail') return planned;
  const { problem, ...rest } = planned;
  return { ...rest, ...causeOf(problem) };
}

export function dryRun(
  context: Context,
  drop: Input<'queue.add'>,
  options: ConnectionOptions & { createFolder?: boolean },
): Promise<number> {
  const { output, signal } = context;
  return withSession(context, options, { queue: { runs: 'none', readOnly: true } }, async (session) => {
    await session.usableConnection();
    const plan = await unlessStopped(
      signal,
      session.ask('queue.plan', { ...drop, assumeFolder: options.createFolder }),
    );
    for (const planned of plan)
      output.result(lineOf(planned), describePlan(planned, drop.destination.folder));
    const { send = [], skip = [], fail = [] } = Object.groupBy(plan, (planned) => planned.plan);
    const bytes = formatBytes(send.reduce((sum, { size }) => sum + size, 0));
    const failing = fail.length > 0 ? `, and ${fail.length} would fail` : '';
    output.text(
      `Would send ${count(send.length, 'file')} (${bytes}) and skip ${skip.length}${failing}. Nothing was changed.`,
    );
    return fail.length > 0 ? EXIT.incomplete : EXIT.ok;
  });
}
