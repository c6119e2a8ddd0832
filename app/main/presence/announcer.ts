import type { Input, QueueEvent } from '../../shared/contract.ts';
import { kindOf } from '../../shared/problem.ts';
import type { Counts, Summary } from '../../shared/summary.ts';
import type { Texts } from './texts.ts';

export interface Announcement {
  title: string;
  body: string;
  /** A click opens the first row of this view. */
  view: Input<'queue.list'>;
}

/** A held upload is tried again now and then; the same cause coming straight back is not news. */
const FORGET_AFTER_MS = 10 * 60_000;

function announceBatch(batchId: number, counts: Counts, { t }: Texts): Announcement[] {
  if (counts.done + counts.skipped + counts.failed === 0) return [];
  const body = (['done', 'skipped', 'failed', 'cancelled'] as const)
    .filter((kind) => counts[kind] > 0)
    .map((kind) => t(kind, { count: counts[kind] }))
    .join(' · ');
  return counts.failed > 0
    ? [{ title: t('finishedBadly'), body, view: { batchId, filter: 'attention' } }]
    : [{ title: t('finished'), body, view: { batchId } }];
}

/** What waits for the user, by cause. */
function needsOf({ holds, counts }: Summary, { t, describe }: Texts): Map<string, Announcement> {
  const needs = new Map<string, Announcement>();
  const view = { filter: 'attention' } as const;
  for (const { problem, destination } of holds) {
    if (kindOf(problem) !== 'needs-user') continue;
    const body = describe(problem);
    needs.set(`${problem.code} ${destination.connectionId}`, { title: t('held'), body, view });
  }
  if (counts.unconfirmed > 0) {
    const body = t('unconfirmedBody', { count: counts.unconfirmed });
    needs.set('unconfirmed', { title: t('unconfirmed'), body, view });
  }
  return needs;
}

/** Decides what deserves a notification: each finished batch, and each new cause that needs the user. */
export class Announcer {
  /** Until when each cause counts as told. */
  readonly #told = new Map<string, number>();

  hear(event: QueueEvent, texts: Texts, now: number): Announcement[] {
    if (event.type === 'batch-finished') return announceBatch(event.batchId, event.counts, texts);

    const needs = needsOf(event.summary, texts);
    if (event.summary.activity === 'idle' && needs.size === 0) this.#told.clear();
    for (const [cause, until] of this.#told) {
      if (!needs.has(cause)) this.#told.set(cause, Math.min(until, now + FORGET_AFTER_MS));
    }
    const news: Announcement[] = [];
    for (const [cause, announcement] of needs) {
      if ((this.#told.get(cause) ?? -Infinity) <= now) news.push(announcement);
      this.#told.set(cause, Infinity);
    }
    return news;
  }
}
