import type { Upload } from '../../app/shared/upload.ts';
import { App, describeUpload } from './app.ts';
import { checkPromises, checkSettled, type Run } from './promises.ts';
import { Troubles } from './troubles.ts';
import { User } from './user.ts';
import { Violation, World } from './world.ts';

/** For all to end once the faults have stopped. */
const PATIENCE_MS = 300_000;

/** Runs until nothing is left to happen, which takes a queue that holds no timer. */
async function settle(run: Run): Promise<Upload[]> {
  const { app } = run;
  const isStill = await app.world.runFor(PATIENCE_MS);
  if (!app.process || app.process.isQuitting) throw new Violation('it never hangs', 'the app does not quit');
  if (app.process.runs === 'added' && isStill) return restart(run);
  const uploads = app.uploads();
  for (const upload of app.world.log ? uploads : []) app.world.log?.(`AT REST ${describeUpload(upload)}`);
  checkSettled(run, uploads);
  if (!isStill)
    throw new Violation('no timer when idle', 'every upload has ended, and the queue still wakes');
  return uploads;
}

function restart(run: Run): Promise<Upload[]> {
  run.app.quit();
  return settle(run);
}

async function play(world: World): Promise<void> {
  const app = new App(world);
  const user = new User(app);
  const troubles = new Troubles(app, user);
  const run = { app, user, troubles };
  const start = (): void => {
    // The command line runs only what it is given, and people give it the same again.
    const isCommandRepeated = !troubles.isOver && world.chance(0.2);
    app.start(isCommandRepeated ? 'added' : 'all');
    for (const drop of user.drops) {
      if (drop.isAccepted && !isCommandRepeated) continue;
      if (!troubles.isOver) world.after(drop === user.drops[0] ? 0 : world.span(5000), () => user.drop(drop));
    }
  };
  app.onEnd = () => world.after(world.span(40_000), start);
  start();
  await world.runFor(world.pick([1000, 20_000, 60_000, 120_000]));
  troubles.stop();

  let uploads = await settle(run);
  if (uploads.some(({ state }) => state.kind === 'paused' || state.kind === 'failed')) {
    user.act('resume');
    if (app.network.bodyLimit < Infinity) uploads = await settle(run);
    app.network.isBodyLimitLifted = true;
    user.act(
      'retry',
      uploads.filter(({ state }) => state.kind === 'failed'),
    );
    uploads = await settle(run);
  }
  if (app.storage.hasSpareSession) uploads = await restart(run);
  checkPromises(run, user.withCleared(uploads));
}

/** Gives the rule that this seed breaks, if any. Runs share one database, so they must not overlap. */
export async function simulate(seed: number, trace?: (line: string) => void): Promise<Violation | undefined> {
  const world = new World(seed, trace);
  const onUnhandled = (error: unknown): void =>
    world.fail('no uncaught error', String((error as Error).stack));
  process.on('unhandledRejection', onUnhandled);
  try {
    await play(world);
    return undefined;
  } catch (error) {
    if (error instanceof Violation) return error;
    throw error;
  } finally {
    process.off('unhandledRejection', onUnhandled);
  }
}
