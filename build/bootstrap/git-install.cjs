const { cpSync, existsSync, mkdirSync, realpathSync, unlinkSync } = require('node:fs');
const { join } = require('node:path');
const { root } = require('./layout.cjs');
const { productionPackages } = require('./packages.cjs');

/**
 * To prepare a git URL, npm runs `npm install` in a temporary clone, and lets that inherit `--global`.
 * This replaces the folder being installed, dependencies and all, with a link to the clone, which npm
 * then deletes. So put back a real folder with the dependencies, for npm to unpack the package into.
 */
function mendGlobalGitInstall() {
  const { _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix } = process.env;
  if (!preparingClone || !prefix) return;
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'sconsole');
  if (!existsSync(installed) || realpathSync(installed) !== root) return;
  unlinkSync(installed);
  mkdirSync(installed);
  for (const path of productionPackages(root))
    cpSync(join(root, path), join(installed, path), { recursive: true });
}

module.exports = { mendGlobalGitInstall };
