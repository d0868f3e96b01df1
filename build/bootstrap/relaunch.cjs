const { bin } = require('./layout.cjs');
const { exitLike, runAttached } = require('./programs.cjs');

const lifelineDescriptor = 3;

/**
 * Runs the bin on another Node, and ends as it does.
 * @param {string} node
 * @param {string[]} args
 */
async function relaunch(node, args) {
  if (process.env.SCONSOLE_LIFELINE) {
    throw new Error(
      `${process.execPath} is too old for Sconsole. Run "npm run build" again, or install Node 24.`,
    );
  }
  const env = { ...process.env, SCONSOLE_LIFELINE: '1' };
  exitLike(
    await runAttached(node, [bin, ...args], { env, stdio: ['inherit', 'inherit', 'inherit', 'pipe'] }),
  );
}

/** SIGKILL cannot be forwarded, but it closes the parent's end of a pipe, and then this process follows. */
function holdLifeline() {
  delete process.env.SCONSOLE_LIFELINE;
  const { Socket } = require('node:net');
  const die = () => process.kill(process.pid, 'SIGKILL');
  new Socket({ fd: lifelineDescriptor, writable: false }).on('error', die).on('end', die).resume().unref();
}

module.exports = { holdLifeline, relaunch };
