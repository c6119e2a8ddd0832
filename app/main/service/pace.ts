import type { AppState } from '../../shared/contract.ts';
import type { Settings, TimetableRule } from '../../shared/settings.ts';

export type Pace = AppState['pace'];
type PaceSettings = Pick<Settings, 'paused' | 'limit' | 'timetable'>;

/** A rule's spans from yesterday's to next week's. Made from local dates, so that they follow daylight saving. */
function spansOf(rule: TimetableRule, now: Date): [number, number][] {
  const at = (days: number, minute: number): Date =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, 0, minute);
  const extraDay = rule.toMinute > rule.fromMinute ? 0 : 1;
  return [-1, 0, 1, 2, 3, 4, 5, 6, 7]
    .filter((days) => rule.days.includes((now.getDay() + days + 7) % 7))
    .map((days) => [at(days, rule.fromMinute).getTime(), at(days + extraDay, rule.toMinute).getTime()]);
}

export function paceAt({ paused, limit, timetable }: PaceSettings, now: Date): Pace {
  const time = now.getTime();
  const rule = timetable.find((each) => spansOf(each, now).some(([from, to]) => from <= time && time < to));
  if (rule?.limit === 'pause') return { limit, pausedBy: paused ? 'user' : 'timetable' };
  return { limit: rule ? rule.limit : limit, pausedBy: paused ? 'user' : null };
}

/** When a rule next begins or ends, in milliseconds since the epoch; `Infinity` without rules. */
export function nextPaceEdge({ timetable }: PaceSettings, now: Date): number {
  const edges = timetable.flatMap((rule) => spansOf(rule, now).flat());
  return Math.min(...edges.filter((edge) => edge > now.getTime()));
}

/** Keeps the pace current, with one timer that is set for the next edge of the timetable. */
export class Pacer {
  pace: Pace = { limit: null, pausedBy: null };
  readonly #settings: () => PaceSettings;
  readonly #onChange: () => void;
  #edge = Infinity;
  #timer: NodeJS.Timeout | undefined;

  constructor(settings: () => PaceSettings, onChange: () => void) {
    this.#settings = settings;
    this.#onChange = onChange;
  }

  update(): void {
    const now = new Date();
    const before = this.pace;
    this.pace = paceAt(this.#settings(), now);
    this.#edge = nextPaceEdge(this.#settings(), now);
    this.stop();
    if (this.#edge < Infinity)
      this.#timer = setTimeout(() => this.update(), this.#edge - now.getTime()).unref();
    if (before.limit !== this.pace.limit || before.pausedBy !== this.pace.pausedBy) this.#onChange();
  }

  /** Timers stand still while the machine sleeps. */
  catchUp(): void {
    if (Date.now() >= this.#edge) this.update();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
