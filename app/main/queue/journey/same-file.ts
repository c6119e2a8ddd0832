import { STREAM_PATH } from '../store/upload-row.ts';
import { keepLooking, settlesAt } from './lost-answer.ts';
import type { Trip } from './trip.ts';

/**
 * One file can be in the queue twice: dropped again while it was being cancelled, or reported by a watch while it
 * was on its way. Such uploads take turns.
 */
export function inTurn<Value>(trip: Trip, attempt: () => Promise<Value>): Promise<Value> {
  const { engine, row, binding } = trip;
  const file = row.path === STREAM_PATH ? row.key : row.path;
  return engine.locks.holding(`file ${binding.connectionId}/${binding.folder}/${file}`, trip.signal, attempt);
}

/**
 * Goes on where the file's other uploads stopped: waits out their lost answers, and takes over a session.
 * Gives the time from which a listing shows all that they made.
 */
export async function followOthers(trip: Trip): Promise<number> {
  const { engine, row } = trip;
  const { sessions } = engine;
  const others = row.path === STREAM_PATH ? [] : engine.ledger.othersOfSameFile(row, trip.binding);
  const settled = others.reduce((latest, { doubt }) => Math.max(latest, settlesAt(engine, doubt)), 0);
  if (engine.clock.now() < settled) throw keepLooking(trip, settled);
  const own = sessions.get(row.key);
  const open = others
    .filter(({ kind, finishedAt }) => kind === 'failed' || (finishedAt === null && kind !== 'cancelling'))
    .map(({ key }) => sessions.get(key))
    // Both have the same session when a crash cut its handing over short.
    .find((session) => session && (!own || own.sessionId === session.sessionId));
  if (open) {
    await sessions.save({ ...open, uploadKey: row.key });
    await sessions.remove(open.uploadKey);
  }
  return others.reduce((latest, { finishedAt }) => Math.max(latest, finishedAt ?? 0), settled);
}
