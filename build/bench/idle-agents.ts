import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dist, type ServedHost } from '../../test/rig/served-host.ts';
import { until } from './measure.ts';
import { listing, sampleSize } from './sample-output.ts';

/** Starts a practice agent under each name, after more lines than its scrollback holds, and waits until all are idle. */
export async function startIdleAgents(host: ServedHost, names: string[]): Promise<void> {
  const scrollback = (await host.call('GET /api/settings', {}))['terminal.scrollback'];
  const lines = join(host.scratch, 'scrollback');
  writeFileSync(
    lines,
    listing()
      .split('\n', 2 * scrollback)
      .join('\n'),
  );
  const script = 'cat "$0"; exec "$@"';
  const command = ['/bin/sh', '-c', script, lines, process.execPath, join(dist, 'practice.cjs')];
  for (const name of names) {
    await host.call('POST /api/terminals', { name, profile: 'practice', command, size: sampleSize });
  }
  await until('idle agents', async () => {
    const agents = await host.call('GET /api/agents', {});
    return (
      agents.filter(({ name, state }) => names.includes(name) && state === 'idle').length === names.length
    );
  });
}
