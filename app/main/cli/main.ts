import { join } from 'node:path';
import { CommanderError } from 'commander';
import { EXIT, type Installation } from './context.ts';
import { flushOutput, ignoreClosedPipes } from './output.ts';
import { buildProgram } from './program.ts';

const here = import.meta.dirname;
const installation: Installation = import.meta.filename.endsWith('.ts')
  ? { workerPath: join(here, '../worker/main.ts'), rendererDirectory: join(here, '../../../out/renderer') }
  : { workerPath: join(here, '../worker/worker.cjs'), rendererDirectory: join(here, '../renderer') };

async function main(): Promise<never> {
  ignoreClosedPipes();
  try {
    await buildProgram(installation).parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  }
  await flushOutput();
  return process.exit();
}

void main();
