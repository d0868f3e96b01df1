import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { delimiter, dirname } from 'node:path';

export const systemPath = [dirname(process.execPath), '/usr/bin', '/bin', '/usr/sbin', '/sbin'].join(
  delimiter,
);

/** The words that run a command with loopback as its only network, or why there are none. */
export function findIsolation(): { prefix: string[] } | { reason: string } {
  if (process.platform !== 'linux') return { reason: 'network namespaces exist only on Linux' };
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  // A process namespace as well, where allowed, ends the daemons that some CLIs leave behind.
  const attempts = [['--pid', '--fork', '--kill-child', '--mount-proc'], []];
  let reason = '';
  for (const extra of attempts) {
    const prefix = [
      'unshare',
      '--net',
      ...asRoot,
      ...extra,
      'sh',
      '-c',
      'ip link set lo up && "$@"; exit',
      'sh',
    ];
    const probe = spawnSync(prefix[0]!, [...prefix.slice(1), 'true'], {
      env: { PATH: systemPath },
      encoding: 'utf8',
    });
    if (probe.status === 0) return { prefix };
    reason = probe.error?.message ?? probe.stderr.trim();
  }
  return { reason: `no network namespace can be made with \`unshare\` and \`ip\` (${reason})` };
}

export function assertIsolated() {
  const outward = Object.entries(networkInterfaces()).filter(([, addresses]) =>
    addresses?.some((address) => !address.internal),
  );
  if (outward.length > 0) {
    const names = outward.map(([name]) => name).join(', ');
    throw new Error(`No agent CLI is started while ${names} can reach a network. Use \`npm run test:live\`.`);
  }
}
