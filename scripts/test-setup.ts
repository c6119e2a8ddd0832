import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Vitest's global setup: many tests run what is in `out/`. */
export function setup(): void {
  if (process.env.S5W_SKIP_BUILD) return;
  execFileSync(process.execPath, [join(import.meta.dirname, 'build.ts'), '--if-stale'], { stdio: 'inherit' });
}
