import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { nextPaceEdge, paceAt, Pacer } from '../../app/main/service/pace.ts';
import type { TimetableRule } from '../../app/shared/settings.ts';

const OFFICE: TimetableRule = { days: [1, 2, 3, 4, 5], fromMinute: 540, toMinute: 1080, limit: 100 };
const SATURDAY_NIGHT: TimetableRule = { days: [6], fromMinute: 1320, toMinute: 360, limit: 'pause' };
const LUNCH: TimetableRule = { days: [1], fromMinute: 720, toMinute: 780, limit: null };
const SETTINGS = { paused: false, limit: 500, timetable: [LUNCH, OFFICE, SATURDAY_NIGHT] };

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test.each([
  ['2027-01-04T08:59', 500, null],
  ['2027-01-04T09:00', 100, null],
  ['2027-01-04T12:30', null, null],
  ['2027-01-04T18:00', 500, null],
  ['2027-01-09T05:00', 500, null],
  ['2027-01-09T23:00', 500, 'timetable'],
  ['2027-01-10T05:59', 500, 'timetable'],
  ['2027-01-10T06:00', 500, null],
])('at %s the limit is %s, paused by %s', (time, limit, pausedBy) => {
  expect(paceAt(SETTINGS, new Date(time))).toEqual({ limit, pausedBy });
  expect(paceAt({ ...SETTINGS, paused: true }, new Date(time)).pausedBy).toBe('user');
});

test('the pace never changes between two edges, daylight saving included', () => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  const minute = fc.integer({ min: 0, max: 1440 });
  const rule = fc.record({
    days: fc.uniqueArray(fc.integer({ min: 0, max: 6 }), { minLength: 1 }),
    fromMinute: minute,
    toMinute: minute,
    limit: fc.integer({ min: 1, max: 99 }),
  });
  const moment = fc.date({ min: new Date('2027-03-26'), max: new Date('2027-03-30'), noInvalidDate: true });
  const property = fc.property(fc.array(rule, { minLength: 1, maxLength: 3 }), moment, (timetable, now) => {
    const settings = { ...SETTINGS, timetable };
    const edge = nextPaceEdge(settings, now);
    expect(edge).toBeGreaterThan(now.getTime());
    expect(paceAt(settings, new Date(edge - 1))).toEqual(paceAt(settings, now));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('one timer follows the timetable, and there is none without rules', () => {
  vi.useFakeTimers({ now: new Date('2027-01-04T08:00') });
  let settings = SETTINGS;
  const limits: unknown[] = [];
  const pacer: Pacer = new Pacer(
    () => settings,
    () => limits.push(pacer.pace.limit),
  );
  pacer.update();
  vi.advanceTimersByTime(12 * 3_600_000);
  expect(limits).toEqual([500, 100, null, 100, 500]);
  expect(vi.getTimerCount()).toBe(1);

  vi.setSystemTime(new Date('2027-01-05T10:00'));
  pacer.catchUp();
  expect(pacer.pace.limit).toBe(100);

  settings = { ...SETTINGS, timetable: [] };
  pacer.update();
  expect(vi.getTimerCount()).toBe(0);
});
