import type { QueueEvent } from '../../shared/contract.ts';
import { emptyCounts } from '../../shared/summary.ts';
import { isFinished } from '../../shared/upload.ts';
import type { Engine } from './engine.ts';
import type { Overview } from './overview.ts';
import type { Scanner } from './scanner.ts';
import type { Scheduler } from './scheduler.ts';
import type { UploadRow } from './store/upload-row.ts';

const EVERY_MS = 200;
/** When the user changes more rows than this at once, readers are told to read again instead. */
const MAX_QUIET_ROWS = 1000;

/** Sends what changed in small batches, and nothing while nothing does. */
export class Reporter {
  onIdle: () => void = () => {};
  readonly #engine: Engine;
  readonly #parts: { overview: Overview; scheduler: Scheduler; scanner: Scanner };
  readonly #emit: (event: QueueEvent) => void;
  readonly #changed = new Set<number>();
  readonly #openBatches = new Set<number>();
  #next: { isSoon: boolean; callOff: () => void } | undefined;
  #wasIdle = true;
  #isClosed = false;

  constructor(
    engine: Engine,
    parts: { overview: Overview; scheduler: Scheduler; scanner: Scanner },
    emit: (event: QueueEvent) => void,
  ) {
    this.#engine = engine;
    this.#parts = parts;
    this.#emit = emit;
  }

  /** Without an id: rows were added or removed, or many changed. */
  noteChange(id?: number): void {
    if (id === undefined) this.#parts.overview.revision += 1;
    else this.#changed.add(id);
    this.schedule();
  }

  noteBatch(id: number): void {
    this.#openBatches.add(id);
    this.#parts.overview.currentBatches.add(id);
  }

  /** `isSoon` is for moments that someone waits for: a click, or the end of the work. */
  schedule(isSoon = false): void {
    if (this.#isClosed || (this.#next && (this.#next.isSoon || !isSoon))) return;
    this.#next?.callOff();
    this.#next = { isSoon, callOff: this.#engine.clock.after(isSoon ? 0 : EVERY_MS, () => this.flush()) };
  }

  flush(): void {
    const { uploads } = this.#engine;
    const { overview, scheduler, scanner } = this.#parts;
    this.#next?.callOff();
    this.#next = undefined;
    overview.sampleSpeeds();
    const rows = this.#takeChanged().map((row) => overview.upload(row));
    const groupIds = new Set([...rows.map(({ groupId }) => groupId ?? 0), ...this.#groupsOfOpenBatches()]);
    const summary = overview.summary();
    this.#emit({
      type: 'queue',
      uploads: rows,
      groups: [...groupIds].flatMap((id) => overview.group(id) ?? []),
      summary,
    });

    const unfinished = new Set([
      ...uploads.tallies.open().flatMap(({ batchId, runs }) => (runs ? [batchId] : [])),
      ...scanner.batchIds,
    ]);
    for (const batchId of this.#openBatches) if (!unfinished.has(batchId)) this.#finishBatch(batchId);
    for (const batchId of unfinished) this.#openBatches.add(batchId);

    const isIdle = summary.activity === 'idle';
    if (isIdle) overview.currentBatches.clear();
    if (isIdle && !this.#wasIdle && !this.#isClosed) this.onIdle();
    this.#wasIdle = isIdle;
    if (scheduler.jobs.size > 0) this.schedule();
  }

  close(): void {
    this.#isClosed = true;
    this.flush();
  }

  #takeChanged(): UploadRow[] {
    const ids = new Set([...this.#changed, ...this.#parts.scheduler.jobs.keys()]);
    this.#changed.clear();
    const rows = [...ids].flatMap((id) => this.#engine.uploads.get(id) ?? []);
    const eventful = rows.filter(({ state }) => !['queued', 'paused', 'cancelled'].includes(state.kind));
    if (rows.length - eventful.length <= MAX_QUIET_ROWS) return rows;
    this.#parts.overview.revision += 1;
    return eventful;
  }

  /** A group's totals also change when rows are only added, and those are not sent. */
  #groupsOfOpenBatches(): number[] {
    return [...this.#openBatches].flatMap((id) =>
      this.#engine.uploads.tallies.ofBatch(id).map(({ groupId }) => groupId),
    );
  }

  #finishBatch(batchId: number): void {
    this.#openBatches.delete(batchId);
    const counts = emptyCounts();
    for (const { kind, count } of this.#engine.uploads.tallies.ofBatch(batchId))
      if (isFinished(kind)) counts[kind] += count;
    if (Object.values(counts).some((count) => count > 0))
      this.#emit({ type: 'batch-finished', batchId, counts });
  }
}
