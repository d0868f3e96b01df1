import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { findOnPath, npmCommand } from '../../build/bootstrap/programs.cjs';
import { expectWorkingCommand, root, run, scratchForTest } from './installed-story.ts';

/** The Node that `npm test` was started with, which may be older than the one that runs the tests. */
const usersNode = process.env.npm_node_execpath ?? process.execPath;
const notSources = /^(\.git|node_modules|dist|release|fixtures|test-results)$/;

/** A copy of the sources, and a machine with Node, npm and git, but no compiler, make or Python. */
function bareMachine() {
  const scratch = scratchForTest();
  const sources = join(scratch, 'sources');
  cpSync(root, sources, { recursive: true, filter: (path) => !notSources.test(relative(root, path)) });

  const link = (folder: string, name: string, target: string) => {
    mkdirSync(join(scratch, folder), { recursive: true });
    symlinkSync(target, join(scratch, folder, name));
  };
  link('path', 'node', usersNode);
  link('path', 'npm', npmCommand(usersNode).at(-1)!);
  for (const name of ['git', 'sh', 'sed', 'uname', 'basename']) link('path', name, findOnPath(name)!);
  // Spares an old Node the download, which the bootstrap's own tests cover.
  link('cache/sconsole/node-24/bin', 'node', process.execPath);

  const machine = { PATH: join(scratch, 'path'), XDG_CACHE_HOME: join(scratch, 'cache') };
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(GIT_|NODE_ENV$|npm_(?!config_)|npm_config_(local_|global_)?prefix$)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), ...machine };
  const inSources = (program: string, ...args: string[]) => run(program, args, { cwd: sources, env });
  const prefix = join(scratch, 'prefix');
  return {
    sources,
    inSources,
    installed: join(prefix, 'lib/node_modules/sconsole'),
    async installAndUse(...what: string[]) {
      const options = ['--global', '--prefix', prefix, '--prefer-offline', '--no-audit'];
      await run('npm', ['install', ...options, ...what], { cwd: scratch, env });
      rmSync(sources, { recursive: true });
      const PATH = `${machine.PATH}:/usr/bin:/bin`;
      await expectWorkingCommand([join(prefix, 'bin/sconsole')], { ...machine, PATH });
    },
  };
}

it('builds once on a plain `npm ci`, and packs a tarball that works away from the sources', async () => {
  const { sources, inSources, installed, installAndUse } = bareMachine();
  const { stderr } = await inSources('npm', 'ci', '--prefer-offline', '--no-audit');
  expect(stderr.match(/sconsole: Building/g)).toHaveLength(1);

  rmSync(join(sources, 'dist'), { recursive: true });
  await inSources('npm', 'pack');
  await installAndUse(
    join(
      sources,
      readdirSync(sources).find((name) => name.endsWith('.tgz'))!,
    ),
  );

  expect(existsSync(join(installed, 'build/systemd/sconsole.service'))).toBe(true);
  expect(readdirSync(join(installed, 'dist')).filter((name) => name.startsWith('.'))).toEqual([]);
  const notices = readFileSync(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['fastify', 'react-dom', '@xterm/xterm']) expect(notices).toContain(`\n${name} `);
  expect(notices).toContain('SIL OPEN FONT LICENSE');
  expect(notices).not.toContain('\nvitest ');
});

it('installs from a git URL', async () => {
  const { sources, inSources, installed, installAndUse } = bareMachine();
  const settings = ['user.name=Test', 'user.email=test@example.invalid', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], ['commit', '--no-verify', '--message', 'Sources']]) {
    await inSources('git', ...settings.flatMap((setting) => ['-c', setting]), ...args);
  }
  await installAndUse(`git+${pathToFileURL(sources).href}`);
  expect(existsSync(join(installed, 'electron'))).toBe(false);
});
