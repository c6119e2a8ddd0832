// Usage: npm run build [-- [--if-stale] [target...]]
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT, TARGETS } from './targets.ts';

const OUT = join(ROOT, 'out');
const STAMPS = join(OUT, '.stamps');
const BUILD_INPUTS = ['package.json', 'package-lock.json', 'scripts/targets.ts'];

function filesBelow(directory: string): string[] {
  if (!existsSync(directory)) return [];
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(directory, join(entry.parentPath, entry.name)))
    .sort();
}

function fingerprint(sources: string[]): string {
  const files = ['app/shared', ...sources].flatMap((folder) =>
    filesBelow(join(ROOT, folder)).map((file) => join(folder, file)),
  );
  const hash = createHash('sha256');
  for (const file of [...BUILD_INPUTS, ...files]) hash.update(file).update(readFileSync(join(ROOT, file)));
  return hash.digest('hex');
}

/** File by file, new names first, so that a command that starts meanwhile finds a whole build. */
function publish(staging: string, outDir: string): void {
  const old = new Set(filesBelow(outDir));
  const fresh = filesBelow(staging).sort((a, b) => Number(old.has(a)) - Number(old.has(b)));
  for (const file of fresh) {
    mkdirSync(dirname(join(outDir, file)), { recursive: true });
    renameSync(join(staging, file), join(outDir, file));
    old.delete(file);
  }
  for (const file of old) rmSync(join(outDir, file), { force: true });
}

async function buildTarget(name: string, onlyIfStale: boolean): Promise<void> {
  const target = TARGETS[name];
  if (!target) throw new Error(`There is no such target. Choose from: ${Object.keys(TARGETS).join(', ')}.`);
  const outDir = join(OUT, name);
  const stamp = join(STAMPS, name);
  const wanted = fingerprint(target.sources);
  if (onlyIfStale && [outDir, stamp].every(existsSync) && readFileSync(stamp, 'utf8') === wanted) return;

  const staging = mkdtempSync(join(OUT, `.${name}-`));
  try {
    await target.build(staging);
    publish(staging, outDir);
    writeFileSync(stamp, wanted);
    console.error(`Built out/${name}`);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

const { values, positionals } = parseArgs({
  options: { 'if-stale': { type: 'boolean', default: false } },
  allowPositionals: true,
});
// Vitest sets "test", which would put React's development build into the window.
process.env.NODE_ENV = 'production';
mkdirSync(STAMPS, { recursive: true });
for (const name of positionals.length > 0 ? positionals : Object.keys(TARGETS)) {
  await buildTarget(name, values['if-stale']).catch((error: Error) => {
    console.error(`Cannot build "${name}": ${error.message}`);
    process.exitCode = 1;
  });
}
