import type { ReactNode } from 'react';
import type { TimetableRule } from '../../shared/settings.ts';
import { dateText, speedText, t } from '../texts/texts.ts';

export const WEEK = [1, 2, 3, 4, 5, 6, 0];
const DAY_MINUTES = 1440;

export function dayName(day: number): string {
  // 1 January 2023 was a Sunday, day 0.
  return dateText(new Date(2023, 0, 1 + day).getTime(), { weekday: 'short' });
}

export function effectOf({ limit }: TimetableRule): 'limit' | 'pause' | 'free' {
  return typeof limit === 'number' ? 'limit' : (limit ?? 'free');
}

function spansOn(day: number, { days, fromMinute, toMinute }: TimetableRule): [from: number, to: number][] {
  const pastMidnight = toMinute <= fromMinute;
  const spans: [number, number][] = [];
  if (days.includes(day)) spans.push([fromMinute, pastMidnight ? DAY_MINUTES : toMinute]);
  if (pastMidnight && toMinute > 0 && days.includes((day + 6) % 7)) spans.push([0, toMinute]);
  return spans;
}

/** The week at a glance. Earlier rules win, so they are painted last. */
export function WeekChart({ rules }: { rules: TimetableRule[] }): ReactNode {
  const percent = (minutes: number): string => `${(minutes / DAY_MINUTES) * 100}%`;
  return (
    <div className="week" aria-hidden>
      {WEEK.map((day) => (
        <div key={day}>
          <span>{dayName(day)}</span>
          <div className="week-track">
            {rules.toReversed().map((rule, index) =>
              spansOn(day, rule).map(([from, to], part) => (
                <span
                  key={`${index} ${part}`}
                  className={`effect-${effectOf(rule)}`}
                  style={{ left: percent(from), width: percent(to - from) }}
                >
                  {typeof rule.limit === 'number' ? speedText(rule.limit) : t(`effect_${effectOf(rule)}`)}
                </span>
              )),
            )}
          </div>
        </div>
      ))}
      <div>
        <span />
        <div className="week-hours">
          {[0, 6, 12, 18, 24].map((hour) => (
            <span key={hour}>{hour}:00</span>
          ))}
        </div>
      </div>
    </div>
  );
}
