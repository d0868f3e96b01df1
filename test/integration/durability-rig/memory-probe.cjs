// Loaded into a host. On SIGUSR2 it says how much it holds, which the size of the process would blur with garbage.
const { renameSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

process.on('SIGUSR2', () => {
  // The second frees the buffers that the first found.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  const sockets = process.getActiveResourcesInfo().filter((kind) => kind === 'TCPSocketWrap').length;
  const path = join(process.env.HOME, 'probe');
  writeFileSync(`${path}.new`, JSON.stringify({ mebibytes: (heapUsed + external) / 2 ** 20, sockets }));
  renameSync(`${path}.new`, path);
});
