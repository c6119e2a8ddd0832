import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Presence, type Desktop } from '../../app/main/presence/presence.ts';
import type { AppEvent, Call } from '../../app/shared/contract.ts';
import { problem, type ProblemCode } from '../../app/shared/problem.ts';
import { emptyCounts, type Summary } from '../../app/shared/summary.ts';
import { summaryWith } from './summaries.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function start(settings = {}) {
  const answers: Record<string, unknown> = {
    'app.state': { settings: { language: 'en', notifications: true, ...settings } },
    'queue.summary': summaryWith('idle'),
    'queue.list': { ids: [7, 8] },
    'queue.get': [],
  };
  const call = vi.fn(async (name: string, _input: unknown) => ({ ok: true, value: answers[name] }));
  let emit!: (event: AppEvent) => void;
  const parts = ['theme', 'applicationMenu', 'trayState', 'trayTooltip', 'trayMenu', 'progress', 'keepAwake'];
  const apply = Object.fromEntries(parts.map((part) => [part, vi.fn()]));
  const desktop = {
    platform: 'linux',
    locale: 'en',
    apply: apply as unknown as Desktop['apply'],
    showWindow: vi.fn(),
    notify: vi.fn<Desktop['notify']>(),
    setStartAtLogin: vi.fn(),
    network: vi.fn(() => 'home'),
  };
  const subscribe = (listener: typeof emit) => ((emit = listener), () => {});
  await new Presence({ call: call as Call, subscribe }, desktop, (error) =>
    expect.fail(String(error)),
  ).start();
  await vi.runAllTimersAsync();
  return {
    call,
    desktop,
    apply,
    told: () => desktop.notify.mock.calls.map(([{ title, body }]) => `${title}: ${body}`),
    update: (summary: Summary) => emit({ type: 'queue', uploads: [], groups: [], summary }),
    finish: (counts: object) =>
      emit({ type: 'batch-finished', batchId: 3, counts: { ...emptyCounts(), ...counts } }),
  };
}

function heldBy(code: ProblemCode): Summary {
  const destination = { connectionId: 'c', folder: 'inbox' };
  const hold = { problem: problem(code, { host: 'h' }), destination, uploads: 900, retryAt: null };
  return summaryWith('blocked', { held: 900 }, { holds: [hold] });
}

test('a batch is one notification, and a click opens its first failed row', async () => {
  const { finish, told, desktop, call } = await start();
  finish({ cancelled: 5 });
  finish({ done: 1500, skipped: 1, failed: 2 });
  expect(told()).toEqual([
    'Not everything was uploaded: 1,500 files uploaded · 1 file skipped · 2 files failed',
  ]);

  desktop.notify.mock.calls[0]![1]();
  await vi.runAllTimersAsync();
  expect(call).toHaveBeenLastCalledWith('queue.list', { batchId: 3, filter: 'attention' });
  expect(desktop.showWindow).toHaveBeenLastCalledWith({ type: 'show-upload', id: 7 });
});

test('a cause is told once, however often the queue tries again, and an outage not at all', async () => {
  const { update, told } = await start();
  update(heldBy('offline'));
  for (let round = 0; round < 30; round++) {
    update(heldBy('token-expired'));
    vi.advanceTimersByTime(15 * 60_000);
    update(summaryWith('working', { active: 1 }));
  }
  expect(told()).toEqual(['Uploads are waiting for you: The token has expired.']);

  update(summaryWith('idle'));
  update(heldBy('token-expired'));
  update(summaryWith('blocked', { unconfirmed: 2 }));
  expect(told().slice(1)).toEqual([
    told()[0],
    'Unconfirmed — check folder: The server has not confirmed 2 files.',
  ]);
});

test('the cause is told in Russian', async () => {
  const { update, told } = await start({ language: 'ru' });
  update(heldBy('token-expired'));
  expect(told()).toEqual([expect.stringMatching(/^[^a-z]+: [^a-z]*токен/i)]);
});

test('notifications can be turned off', async () => {
  const { finish, update, told } = await start({ notifications: false });
  finish({ done: 1 });
  update(heldBy('token-expired'));
  expect(told()).toEqual([]);
});

test('the tray changes once a second at most, its menu only with its words, and an idle app holds no timer', async () => {
  const { update, apply } = await start();
  vi.clearAllMocks();
  for (let tick = 1; tick <= 30; tick++) {
    update(summaryWith('working', { active: 1 }, { bytesPerSecond: tick * 1e6 }));
    vi.advanceTimersByTime(100);
  }
  expect(apply.trayTooltip).toHaveBeenCalledTimes(3);
  expect(apply.trayMenu).toHaveBeenCalledTimes(1);
  update(summaryWith('idle'));
  expect(apply.keepAwake!.mock.calls).toEqual([[true], [false]]);
  expect(vi.getTimerCount()).toBe(0);
});

test('a change of network ends the back-off', async () => {
  const { update, desktop, call } = await start();
  update(summaryWith('working', { waiting: 1 }));
  call.mockClear();
  vi.advanceTimersByTime(5000);
  desktop.network.mockReturnValue('office');
  vi.advanceTimersByTime(5000);
  expect(call.mock.calls).toEqual([['queue.wake', {}]]);
});
