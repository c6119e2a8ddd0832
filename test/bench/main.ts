import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { judge, type RunName, type Runs, type Verdict } from './floors.ts';
import { INPUT_CACHE, prepareInput, scaled, type Group } from './inputs.ts';
import { CONTENDERS, measure, PEERS, type ContenderName, type Measurement } from './measure.ts';
import { headingOf, runLine, verdictLine } from './report.ts';
import { EXTRA_ROWS, MAIN_ROWS, type Row } from './rows.ts';

interface Options {
  extras?: boolean;
  only?: string[];
  scale: number;
  json?: string;
  profile?: string;
}

interface RowResult {
  name: string;
  heading: string;
  runs: Runs;
  errors: Partial<Record<RunName, string>>;
  verdicts: Verdict[];
  passed: boolean;
}

const ROWS = [...MAIN_ROWS, ...EXTRA_ROWS];

function parseScale(text: string): number {
  if (Number(text) > 0 && Number(text) <= 10) return Number(text);
  throw new InvalidArgumentError('Give a number above 0 and up to 10, such as 0.1.');
}

function parseOnly(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.every((name) => Object.hasOwn(CONTENDERS, name))) return names;
  throw new InvalidArgumentError(`Choose from ${Object.keys(CONTENDERS).join(', ')}.`);
}

const listOf = (rows: Row[]): string => rows.map((row) => `  ${headingOf(row)}`).join('\n');

const command = new Command('npm run bench --')
  .description('Times the built s5w command and its peers. The status is 1 if a floor is missed.')
  .addArgument(new Argument('[row...]', 'the rows to run').choices(ROWS.map(({ name }) => name)))
  .option('--extras', 'run the extra rows, besides any that are named')
  .addOption(new Option('--only <names>', 's5w skips the peers; s5w,tus keeps one').argParser(parseOnly))
  .option('--scale <factor>', 'multiply the work; the floors are meant for 1', parseScale, 1)
  .option('--json <file>', 'write all figures to this file')
  .option('--profile <folder>', 'write CPU profiles of s5w, which slows it', (path) => resolve(path))
  .addHelpText(
    'after',
    `\nDefault rows:\n${listOf(MAIN_ROWS)}\n\nExtra rows:\n${listOf(EXTRA_ROWS)}\n\nInputs are kept in ${INPUT_CACHE}.`,
  )
  .parse();
const options = command.opts<Options>();

async function medianRun(row: Row, contender: ContenderName, work: Group[]): Promise<Measurement> {
  const input = await prepareInput(work.map((group) => scaled(group, options.scale)));
  const runs: Measurement[] = [];
  while (runs.length < (row.repeats ?? 1)) {
    runs.push(await measure(contender, input, { ...row, profile: options.profile }));
  }
  return runs.sort((a, b) => a.seconds - b.seconds)[Math.floor(runs.length / 2)]!;
}

async function runRow(row: Row): Promise<RowResult> {
  const heading = headingOf(row);
  console.log(`\n${heading}`);
  const runs: Runs = {};
  const errors: RowResult['errors'] = {};

  async function attempt(name: RunName, contender: ContenderName, work: Group[]): Promise<void> {
    const isWanted = options.only?.includes(PEERS.includes(contender) ? contender : 's5w') ?? true;
    if (!isWanted && !options.only?.includes(contender)) return;
    try {
      runs[name] = await medianRun(row, contender, work);
      console.log(runLine(name, runs[name], runs.s5w));
    } catch (error) {
      errors[name] = (error as Error).message;
      console.log(`  ${name.padEnd(9)}FAILED: ${errors[name]}`);
    }
  }

  if (row.baseline) await attempt('baseline', 's5w', row.baseline);
  for (const contender of ['s5w' as const, ...row.others]) await attempt(contender, contender, row.work);
  await Promise.all((row.together ?? []).map((contender) => attempt(contender, contender, row.work)));

  const verdicts = row.floors.map((floor) => judge(floor, runs));
  for (const verdict of verdicts) console.log(verdictLine(verdict));
  // A peer's failure is only a finding, unless a floor needs its time.
  const mayFail = PEERS.filter((peer) => !row.floors.some(({ needs }) => needs.includes(peer)));
  const passed =
    verdicts.every(({ outcome }) => outcome !== 'missed') &&
    Object.keys(errors).every((name) => mayFail.includes(name as ContenderName));
  return { name: row.name, heading, runs, errors, verdicts, passed };
}

// Ending through `exit` stops the servers and removes their data.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

const picked = ROWS.filter(
  (row) => command.args.includes(row.name) || (options.extras && EXTRA_ROWS.includes(row)),
);
const machine = [
  `Node ${process.version} on ${process.platform} ${process.arch}`,
  `${availableParallelism()} cores (${cpus()[0]?.model})`,
  `${(totalmem() / 2 ** 30).toFixed(0)} GiB`,
  `load ${loadavg()[0]!.toFixed(1)}`,
].join(', ');
const rows: RowResult[] = [];
const save = (): void => {
  if (options.json)
    writeFileSync(options.json, `${JSON.stringify({ machine, scale: options.scale, rows }, null, 2)}\n`);
};

console.log(machine);
if (options.scale !== 1)
  console.log(`The work is scaled by ${options.scale}; the floors are meant for its full size.`);
// A path that cannot be written fails now, not after the first row.
save();
for (const row of picked.length > 0 ? picked : MAIN_ROWS) {
  rows.push(await runRow(row));
  save();
}

const failed = rows.filter(({ passed }) => !passed).map(({ name }) => name);
const unjudged = rows.flatMap(({ verdicts }) => verdicts).filter(({ outcome }) => outcome === 'unjudged');
console.log(
  `\n${failed.length > 0 ? `Missed or failed: ${failed.join(', ')}.` : 'No floor was missed.'}`,
  `Floors not judged: ${unjudged.length}. Took ${process.uptime().toFixed(0)} s.`,
);
process.exitCode = failed.length > 0 ? 1 : 0;
