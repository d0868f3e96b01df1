/** Builds `dist/`. With `node` or `renderer` as its argument it builds only that half. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

const entries = {
  cli: 'electron/cli/owner-entry.ts',
  'agent-cli': 'electron/cli/agent-entry.ts',
  practice: 'electron/practice/main.ts',
  main: 'electron/main/main.ts',
  preload: 'electron/main/preload.ts',
};

async function bundleNodeSide(): Promise<void> {
  rmSync(join(dist, 'chunks'), { recursive: true, force: true });
  await build({
    cwd: root,
    input: Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(join(root, file)))),
    platform: 'node',
    external: ['electron', 'better-sqlite3', 'node-pty', 'bufferutil', 'utf-8-validate'],
    // CommonJS starts faster than ESM, and each `import()` becomes a chunk that short commands never load.
    output: {
      dir: dist,
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: 'chunks/[name]-[hash].cjs',
      dynamicImportInCjs: false,
    },
  });
}

async function bundleRenderer(): Promise<void> {
  const [vite, react] = await Promise.all([import('vite'), import('@vitejs/plugin-react')]);
  await vite.build({
    configFile: false,
    root: join(root, 'renderer'),
    logLevel: 'warn',
    plugins: [react.default()],
    build: {
      outDir: join(dist, 'renderer'),
      emptyOutDir: true,
      // Not lower: minifying xterm 6.0 for ES2020 breaks its mode queries and hangs Claude Code.
      target: 'chrome114',
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 2000,
    },
  });
}

const only = process.argv[2];
if (only !== 'renderer') await bundleNodeSide();
if (only !== 'node') await bundleRenderer();
