const { existsSync, lstatSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

/** @typedef {{ version?: string, dev?: boolean, optional?: boolean, os?: string[], cpu?: string[], libc?: string[] }} Locked */

/**
 * Whether node_modules holds all that the lockfile asks for on this machine. Looking, and not keeping
 * a stamp, accepts a complete install that the user made, and notices one that left out the
 * development packages or the native ones.
 * @param {string} root
 */
function packagesAreInstalled(root) {
  const folder = join(root, 'node_modules');
  // A link leads to packages that something else manages, and `npm ci` would empty them.
  if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  // npm writes this file last, so an interrupted install has none.
  const receipt = join(folder, '.package-lock.json');
  if (!existsSync(receipt)) return false;
  const installed = packagesIn(receipt);
  return Object.entries(packagesIn(join(root, 'package-lock.json')))
    .filter(([path, locked]) => path !== '' && isNeededHere(locked))
    .every(([path, { version }]) => installed[path]?.version === version && existsSync(join(root, path)));
}

/**
 * The folders of the packages that an installed Sconsole loads.
 * @param {string} root
 */
function productionPackages(root) {
  return Object.entries(packagesIn(join(root, 'package-lock.json')))
    .filter(([path, { dev }]) => path !== '' && !dev)
    .map(([path]) => path);
}

/**
 * @param {string} lockfile
 * @returns {Record<string, Locked>}
 */
function packagesIn(lockfile) {
  try {
    return JSON.parse(readFileSync(lockfile, 'utf8').replace(/^\uFEFF/, '')).packages ?? {};
  } catch (error) {
    throw new Error(`${lockfile} is not valid JSON. Restore it, or delete node_modules.`, { cause: error });
  }
}

/** @param {Locked} locked */
function isNeededHere({ optional, os, cpu, libc }) {
  if (!optional) return true;
  if (!os?.includes(process.platform) || (cpu && !cpu.includes(process.arch))) return false;
  return !libc || libc.includes(thisLibc());
}

function thisLibc() {
  const report = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return report.header.glibcVersionRuntime ? 'glibc' : 'musl';
}

module.exports = { packagesAreInstalled, productionPackages };
