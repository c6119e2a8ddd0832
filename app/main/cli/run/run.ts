import type { AppEvent } from '../../../shared/contract.ts';
import type { Summary } from '../../../shared/summary.ts';
import { storedFileOf, type Upload } from '../../../shared/upload.ts';
import { causeOf, NO_PROGRESS, STOPPED, UNFINISHED, type Cause } from '../causes.ts';
import { EXIT, type Context } from '../context.ts';
import { KnownServer } from '../known-servers.ts';
import { Linker, type LinkFlags } from '../links.ts';
import { getUploads } from '../rows.ts';
import type { Session } from '../session.ts';
import { finalOutcome, leftOutcome } from './outcome.ts';
import { Patience, type PatienceOptions } from './patience.ts';
import type { ProgressBars } from './progress-bars.ts';
import { Report } from './report.ts';

const USUAL_GIVE_UP_SECONDS = 600;

export interface RunOptions extends PatienceOptions, LinkFlags {
  link?: boolean;
}

/** The uploads that a command answers for. */
export interface Scope {
  includes(upload: Upload): boolean;
  /** Asked at the end. It must name all that have not finished, and may name others that the scope includes. */
  ids(): Promise<number[]>;
  /** By default a run ends when nothing can move without the user. */
  isOver?(summary: Summary): boolean;
  /** Runs once all rows have been read. */
  tidy?(): Promise<unknown>;
}

function isSettled({ activity }: Summary): boolean {
  return activity === 'idle' || activity === 'blocked';
}

/** Follows the queue's events until the command is over, and gives every file in its scope exactly one line. */
export class Run {
  readonly report: Report;
  readonly patience: Patience;
  readonly #context: Context;
  readonly #session: Session;
  readonly #reported = new Set<number>();
  readonly #unfinished = new Map<number, Upload>();
  readonly #underWay = new Map<number, Upload>();
  readonly #mostBytesSent = new Map<number, number>();
  readonly #isEndless: boolean;
  #early: Upload[] = [];
  #scope: Scope | undefined;
  #bars: ProgressBars | undefined;
  #lastProgressAt = 0;
  #isClosing = false;
  #wake = (): void => {};

  /** Call it before anything is added. `endless` is for a command that has no end of its own. */
  static async start(context: Context, session: Session, options: RunOptions, endless = false): Promise<Run> {
    const early: AppEvent[] = [];
    let listener = (event: AppEvent): void => void early.push(event);
    session.service.subscribe((event) => listener(event));
    const { address } = await session.usableConnection();
    const run = new Run(context, session, options, address, endless);
    if (process.stderr.isTTY && process.stderr.columns > 0 && process.env.TERM !== 'dumb' && !options.quiet)
      run.#bars = new (await import('./progress-bars.ts')).ProgressBars(context.output);
    listener = (event) => run.#hear(event);
    early.forEach(listener);
    return run;
  }

  private constructor(
    context: Context,
    session: Session,
    options: RunOptions,
    address: string,
    endless: boolean,
  ) {
    this.#context = context;
    this.#session = session;
    this.#isEndless = endless;
    const server = new KnownServer(context.stateDirectory, address);
    const patience = new Patience(context, server, options, endless ? Infinity : USUAL_GIVE_UP_SECONDS);
    const linker = new Linker(session, options, context.output);
    this.patience = patience;
    this.report = new Report(context.output, {
      quiet: options.quiet,
      explainAtOnce: endless,
      links: options.link
        ? { linkTo: (id) => patience.insist(() => linker.linkTo(id)), text: (link) => linker.text(link) }
        : undefined,
    });
  }

  /** Closes the session, and gives the exit status. */
  async follow(scope: Scope): Promise<number> {
    const { signal, output } = this.#context;
    this.#scope = scope;
    for (const upload of this.#early.splice(0)) this.#see(upload);
    const summary = await this.#untilOver(scope);
    const shared = this.#sharedCause(summary);
    const unreported = (await scope.ids()).filter((id) => !this.#reported.has(id));
    for await (const upload of getUploads(this.#session, unreported)) this.#see(upload);
    if (!signal.aborted) await Promise.all([this.report.linksMade(), scope.tidy?.()]);
    // Uploads go on until the queue has closed, and its last events tell how they stand.
    this.#isClosing = true;
    await this.#session.service.close();
    await this.report.linksMade();
    this.#bars?.clear();
    for (const upload of this.#unfinished.values()) {
      const hold = summary.holds.find(({ destination }) => destination.folder === upload.destination.folder);
      this.report.add(leftOutcome(upload, hold ? causeOf(hold.problem) : shared));
    }
    this.report.conclude();
    if (summary.scanning && this.report.isFlawless && !this.#isEndless) output.note(shared.error);
    const canGoOn = this.report.total('interrupted') + this.report.total('unconfirmed') > 0;
    if (canGoOn || (summary.scanning && !this.#isEndless))
      output.note(
        `The rest is kept in the queue. To go on, run ${this.#isEndless ? 'this again' : 's5w resume'}.`,
      );
    if (this.report.isFlawless && (this.#isEndless || !summary.scanning)) return EXIT.ok;
    return signal.aborted ? (signal.reason as number) : EXIT.incomplete;
  }

  async #untilOver(scope: Scope): Promise<Summary> {
    const ended = AbortSignal.any([this.#context.signal, this.patience.gaveUp]);
    ended.addEventListener('abort', () => this.#wake());
    for (;;) {
      const woken = new Promise<void>((resolve) => (this.#wake = resolve));
      // An event's summary may be older than the command that added the uploads.
      const summary = await this.#session.ask('queue.summary', {});
      if (ended.aborted || (scope.isOver ?? isSettled)(summary)) return summary;
      await woken;
    }
  }

  #sharedCause({ holds }: Summary): Cause {
    if (this.#context.signal.aborted) return STOPPED;
    const obstacle = holds[0]?.problem ?? this.patience.obstacle;
    if (obstacle) return causeOf(obstacle);
    return this.patience.gaveUp.aborted ? NO_PROGRESS : UNFINISHED;
  }

  #hear(event: AppEvent): void {
    if (event.type !== 'queue') return this.#wake();
    const { uploads, summary } = event;
    if (summary.lastProgressAt > this.#lastProgressAt) this.patience.progressed();
    this.#lastProgressAt = summary.lastProgressAt;
    if (summary.hasAnswered) this.patience.serverAnswered();
    for (const upload of uploads) this.#see(upload);
    for (const { problem, retryAt } of summary.holds) this.patience.waitsFor(problem, retryAt);
    // The lines above are written in a microtask, and would wipe bars that were drawn before it.
    if (this.#bars) queueMicrotask(() => this.#bars?.show(this.#underWay.values(), summary));
    if ((this.#scope?.isOver ?? isSettled)(summary)) this.#wake();
  }

  #see(upload: Upload): void {
    if (!this.#scope) return void this.#early.push(upload);
    if (!this.#scope.includes(upload)) return;
    const { id, state } = upload;
    if (storedFileOf(state)) this.patience.serverAnswered();
    if (state.kind === 'waiting') this.patience.waitsFor(state.problem, state.retryAt);
    if (state.kind === 'active' || state.kind === 'waiting') this.#underWay.set(id, upload);
    else this.#underWay.delete(id);
    const outcome = finalOutcome(upload);
    // Closing cuts a stream off, but the user needs to know why the command had to close.
    if (this.#isClosing && outcome?.code === 'stream-cut' && this.#unfinished.has(id)) return;
    if (outcome || state.kind === 'cancelled' || state.kind === 'cancelling') {
      this.#unfinished.delete(id);
      this.#mostBytesSent.delete(id);
      if (outcome && !this.#reported.has(id)) this.report.add(outcome);
      this.#reported.add(id);
      return;
    }
    if (this.#isEndless) this.#reported.delete(id);
    if (!this.#reported.has(id)) this.#unfinished.set(id, upload);
    this.#countBytesSent(upload);
  }

  /** On a very slow link, a chunk takes longer than the give-up time before the server confirms it. */
  #countBytesSent({ id, state, progress }: Upload): void {
    if (state.kind !== 'active' || state.phase !== 'sending' || !progress) return;
    if (progress.bytes <= (this.#mostBytesSent.get(id) ?? 0)) return;
    this.#mostBytesSent.set(id, progress.bytes);
    this.patience.progressed();
  }
}
