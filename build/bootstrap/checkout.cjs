const { createHash } = require('node:crypto');
const { existsSync, readFileSync, readdirSync, statSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { cli, dist, nodeRecord, root, sourcesRecord } = require('./layout.cjs');
const { withLock } = require('./lock.cjs');
const { packagesAreInstalled } = require('./packages.cjs');
const { environmentFor, npmCommand, readIfPresent, runStep, say } = require('./programs.cjs');

const sources = [
  'build',
  'electron',
  'renderer',
  'shared',
  'package.json',
  'package-lock.json',
  'tsconfig.base.json',
];
const bundler = join(root, 'build', 'bundle.ts');

/**
 * Installs and builds whatever is missing or stale.
 * @param {string} node
 */
async function prepareCheckout(node) {
  // An installed package has its build, and no sources to make another from.
  if (!existsSync(bundler)) {
    if (existsSync(cli)) return;
    throw new Error(`${cli} is missing. Install Sconsole again.`);
  }
  await withLock(join(dist, '.lock'), async () => {
    if (!packagesAreInstalled(root)) await installPackages(node);
    const fingerprint = fingerprintSources();
    if (readIfPresent(sourcesRecord) !== fingerprint || !existsSync(cli)) {
      await bundle(node);
      writeFileSync(sourcesRecord, fingerprint);
    }
    if (readIfPresent(nodeRecord) !== node) writeFileSync(nodeRecord, node);
  });
}

/** @param {string} node */
async function installPackages(node) {
  say('Installing packages.');
  // Both native modules ship prebuilt, yet their install scripts would need Python and a compiler.
  const options = ['--ignore-scripts', '--include=dev', '--include=optional', '--no-audit', '--no-fund'];
  // As `prepare`, this inherits the settings of an outer npm, such as `--global` or `pack --dry-run`.
  const here = ['--prefix', root, '--global=false', '--location=project', '--dry-run=false'];
  await runStep('npm ci', [...npmCommand(node), 'ci', ...options, ...here], {
    cwd: root,
    env: environmentFor(node),
  });
}

/** @param {string} node */
async function bundle(node) {
  say('Building.');
  // Before 22.18, Node runs TypeScript only with this flag.
  const flags = ['--experimental-strip-types', '--disable-warning=ExperimentalWarning'];
  // Whatever NODE_ENV the user's shell has, the build is the one that ships.
  const env = { ...environmentFor(node), NODE_ENV: 'production' };
  await runStep('The build', [node, ...flags, bundler], { cwd: root, env });
}

/** By content, because a checkout or a copy changes times and not always forwards. */
function fingerprintSources() {
  const hash = createHash('sha256');
  for (const file of sources.flatMap(filesUnder)) {
    hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  }
  return hash.digest('hex');
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesUnder(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
  return readdirSync(join(root, path))
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

module.exports = { prepareCheckout };
