import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { once } from 'node:events';
import { simulate } from './simulate.ts';

const USAGE = `npm run simulate -- [--seeds 100000] [--from 1] [--jobs ${availableParallelism()}]
npm run simulate -- --seed N    replays one seed with its trace`;
const SEEDS_PER_REPORT = 100;
const MAX_FAILURES = 30;

interface Share {
  first: number;
  last: number;
  step: number;
}

type Report = { ran: number } | { failure: string };

async function runShare({ first, last, step }: Share, report: (report: Report) => void): Promise<void> {
  // Stack traces of the injected errors would cost a fifth of the time. A replay has them.
  Error.stackTraceLimit = 0;
  let ran = 0;
  for (let seed = first; seed <= last; seed += step) {
    const violation = await simulate(seed);
    if (violation) report({ failure: `seed ${seed} breaks "${violation.rule}": ${violation.message}` });
    ran += 1;
    if (ran < SEEDS_PER_REPORT && seed + step <= last) continue;
    report({ ran });
    ran = 0;
  }
}

async function replay(seed: number): Promise<boolean> {
  const violation = await simulate(seed, console.log);
  console.log(
    violation ? `Seed ${seed} breaks "${violation.rule}": ${violation.message}` : `Seed ${seed} passes.`,
  );
  return !violation;
}

async function runMany(from: number, seeds: number, jobs: number): Promise<boolean> {
  const began = performance.now();
  const seconds = (): number => Math.round((performance.now() - began) / 1000);
  let ran = 0;
  let failures = 0;
  const workers = Array.from({ length: Math.min(jobs, seeds) }, (_, at) => {
    const share: Share = { first: from + at, last: from + seeds - 1, step: jobs };
    return new Worker(new URL(import.meta.url), { workerData: share }).on('message', (report: Report) => {
      if ('failure' in report) {
        console.log(report.failure);
        if ((failures += 1) === MAX_FAILURES) for (const worker of workers) void worker.terminate();
      } else if ((ran += report.ran) % 5000 < report.ran && ran < seeds)
        console.log(`${ran} seeds, ${seconds()} s`);
    });
  });
  await Promise.all(workers.map((worker) => once(worker, 'exit')));
  if (failures === 0) console.log(`All ${ran} seeds pass, in ${seconds()} s.`);
  else console.log(`${failures} seeds fail. To replay one: npm run simulate -- --seed N`);
  return failures === 0 && ran === seeds;
}

function readOptions(): Partial<Record<'seed' | 'seeds' | 'from' | 'jobs', number>> {
  const text = { type: 'string' } as const;
  try {
    const { values } = parseArgs({ options: { seed: text, seeds: text, from: text, jobs: text } });
    for (const [name, value] of Object.entries(values))
      if (!/^[1-9]\d{0,8}$/.test(value))
        throw new Error(`--${name} takes a whole number from 1, not "${value}".`);
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)]));
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    return process.exit(2);
  }
}

if (isMainThread) {
  const { seed, seeds = 100_000, from = 1, jobs = availableParallelism() } = readOptions();
  process.exitCode = (await (seed === undefined ? runMany(from, seeds, jobs) : replay(seed))) ? 0 : 1;
} else await runShare(workerData as Share, (report) => parentPort?.postMessage(report));
