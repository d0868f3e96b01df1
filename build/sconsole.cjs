#!/usr/bin/env node
// The `sconsole` command. It runs before every CLI call, so it loads as little as it can.
const { existsSync } = require('node:fs');
const { cli, runsSconsole } = require('./bootstrap/layout.cjs');

async function main() {
  const built = existsSync(cli);
  if (built && runsSconsole(process.versions)) {
    if (process.env.SCONSOLE_LIFELINE) require('./bootstrap/relaunch.cjs').holdLifeline();
    require(cli);
    return;
  }
  const node = await require('./bootstrap/node-runtime.cjs').findNode();
  if (!built) await require('./bootstrap/checkout.cjs').prepareCheckout(node);
  await require('./bootstrap/relaunch.cjs').relaunch(node, process.argv.slice(2));
}

main().catch((error) => require('./bootstrap/programs.cjs').fail(error));
