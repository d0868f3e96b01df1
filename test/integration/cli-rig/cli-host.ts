import { afterAll, beforeAll } from 'vitest';
import { serveHost, type ServedHost } from '../../rig/served-host.ts';
import { runCli, runJson, type RunOptions } from './run-cli.ts';

/** One host for a whole test file. Each test adds agents of its own, so tests do not meet. */
export function hostForFile() {
  let host: ServedHost;
  let agents = 0;
  beforeAll(async () => {
    host = await serveHost();
  });
  afterAll(() => host.stop());

  const runner = (base: RunOptions) => {
    const merged = (options: RunOptions = {}) => ({
      ...base,
      ...options,
      env: { ...base.env, ...options.env },
    });
    return {
      run: (args: string[], options?: RunOptions) => runCli(args, merged(options)),
      json: (args: string[], options?: RunOptions) => runJson(args, merged(options)),
    };
  };
  return {
    host: () => host,
    owner: () => runner({ env: host.env }),
    async addAgent(name: string, project?: string) {
      const added = await host.call('POST /api/agents', { name: `${name}${++agents}`, project });
      const env = { SCONSOLE_SERVER: host.url, SCONSOLE_TOKEN: added.token };
      return { ...added, env, call: host.as(added.token), ...runner({ entry: 'agent', env }) };
    },
  };
}
