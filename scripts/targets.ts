import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import type { InlineConfig, Rolldown } from 'vite';

export const ROOT = resolve(import.meta.dirname, '..');

interface Target {
  /** Source folders, beside `app/shared`, whose changes make the output stale. */
  sources: string[];
  build(outDir: string): Promise<void>;
}

async function bundle(config: InlineConfig): Promise<void> {
  const { build } = await import('vite');
  await build({ configFile: false, root: ROOT, logLevel: 'warn', publicDir: false, ...config });
}

/** Packages are bundled in: one file loads several times faster than a tree of modules. */
function bundleForNode(
  entry: string,
  outDir: string,
  output: Rolldown.OutputOptions,
  external: string[] = [],
): Promise<void> {
  return bundle({
    // Some packages name a UMD file as `main`, whose own imports no bundler can follow.
    ssr: { noExternal: true, external, resolve: { mainFields: ['module', 'main'] } },
    build: {
      ssr: join(ROOT, entry),
      outDir,
      emptyOutDir: false,
      target: 'node22',
      // Names stay, so that a stack trace in a log can be read.
      minify: false,
      license: { fileName: `${output.entryFileNames as string}.licenses.md` },
      rolldownOptions: { output: { chunkFileNames: '[name]-[hash].js', comments: false, ...output } },
    },
  });
}

const singleCommonJs = (name: string): Rolldown.OutputOptions => ({
  format: 'cjs',
  entryFileNames: name,
  codeSplitting: false,
});

/** Each is built into `out/<name>`. */
export const TARGETS: Record<string, Target> = {
  cli: {
    sources: ['app/main'],
    build: (outDir) => bundleForNode('app/main/cli/main.ts', outDir, { entryFileNames: 's5w.js' }),
  },
  worker: {
    sources: ['app/main'],
    build: (outDir) => bundleForNode('app/main/worker/main.ts', outDir, singleCommonJs('worker.cjs')),
  },
  renderer: {
    sources: ['app/renderer', 'resources'],
    async build(outDir) {
      const { default: react } = await import('@vitejs/plugin-react');
      await bundle({
        root: join(ROOT, 'app/renderer'),
        base: './',
        publicDir: 'public',
        plugins: [react()],
        build: {
          outDir,
          emptyOutDir: false,
          // The content security policy allows `data:` addresses only for images.
          assetsInlineLimit: 0,
          modulePreload: { polyfill: false },
          chunkSizeWarningLimit: 2000,
          reportCompressedSize: false,
          license: { fileName: 'licenses.md' },
        },
      });
    },
  },
  desktop: {
    sources: ['app/main'],
    async build(outDir) {
      await bundleForNode(
        'app/main/desktop/main.ts',
        outDir,
        { entryFileNames: 'main.js', codeSplitting: false },
        ['electron'],
      );
      await bundleForNode('app/main/desktop/preload.ts', outDir, singleCommonJs('preload.cjs'), ['electron']);
    },
  },
  library: {
    sources: ['app/main'],
    async build(outDir) {
      await bundleForNode('app/main/library/index.ts', outDir, { entryFileNames: 'index.js' }, [
        'undici',
        'zod',
      ]);
      const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
      execFileSync(
        process.execPath,
        [tsc, '--project', join(ROOT, 'tsconfig.library.json'), '--outDir', join(outDir, 'types')],
        { stdio: 'inherit' },
      );
    },
  },
};
