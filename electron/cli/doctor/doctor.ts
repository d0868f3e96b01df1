import { defineCommand } from '../command-line/command.ts';
import { table } from '../output/table.ts';
import type { Finding } from './finding.ts';

export const doctor = defineCommand({
  name: 'doctor',
  summary: 'Check the installation, the host, the databases and the agent CLIs',
  details:
    'Each finding comes with its fix. It works with or without a running host, and exits non-zero only for a fault, not for a note.',
  parameters: {},
  examples: ['doctor'],
  async run() {
    const [{ checkHost }, { checkDatabases }, { checkAgentClis }] = await Promise.all([
      import('./host-checks.ts'),
      import('./database-checks.ts'),
      import('./cli-checks.ts'),
    ]);
    // First, since it holds up the thread, and the others have time limits.
    const stored = checkDatabases();
    const [host, clis] = await Promise.all([checkHost(), checkAgentClis()]);
    const findings = [...host, ...stored, ...clis];
    return { healthy: findings.every(({ status }) => status !== 'fault'), findings };
  },
  text: ({ findings }) => table(findings.flatMap(rows)),
  failed: ({ healthy }) => !healthy,
});

function rows(finding: Finding): string[][] {
  const first = [finding.status === 'fault' ? 'FAULT' : finding.status, finding.check, finding.detail];
  return finding.status === 'ok' ? [first] : [first, ['', '', `Fix: ${finding.fix}`]];
}
