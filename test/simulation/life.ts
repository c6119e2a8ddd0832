import type { Clock } from '../../app/main/pipeline/clock.ts';
import type { World } from './world.ts';

/** The queue reports progress this often. Timers may be late, and at 200 ms reports would be most of a run's cost. */
const REPORT_MS = 200;
const LATE_REPORT_MS = 15_000;

/** One process of the app. Once it has ended, nothing that it waits for happens, and nothing that it does counts. */
export class Life implements Clock {
  isAlive = true;
  onEnd: () => void = () => {};
  readonly world: World;
  /** Of a crash, at each point where one is offered. */
  readonly #crashChance: () => number;

  constructor(world: World, crashChance: () => number) {
    this.world = world;
    this.#crashChance = crashChance;
  }

  now(): number {
    return this.world.now;
  }

  random(): number {
    return this.world.random();
  }

  after(delayMs: number, callback: () => void): () => void {
    if (!this.isAlive) return () => {};
    return this.world.after(
      delayMs === REPORT_MS ? LATE_REPORT_MS : delayMs,
      () => this.isAlive && callback(),
    );
  }

  wait(delayMs: number): Promise<void> {
    return new Promise(
      (resolve) => this.isAlive && this.world.after(delayMs, () => this.isAlive && resolve()),
    );
  }

  mayCrash(where: string): void {
    if (this.isAlive && this.world.chance(this.#crashChance())) this.end(`CRASH ${where}`);
  }

  end(how: string): void {
    if (!this.isAlive) return;
    this.world.log?.(how);
    this.isAlive = false;
    this.onEnd();
  }
}
