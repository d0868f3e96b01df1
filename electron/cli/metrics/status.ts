import type { MetricsStatus } from '#shared/contracts/metrics.ts';
import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export function statusText({ enabled, urls, problem }: MetricsStatus): string {
  if (problem) return `Metrics are not being served. ${problem}`;
  return enabled ? `Metrics are on, at ${urls.join(', ')}` : 'Metrics are off.';
}

export const status = defineCommand({
  name: 'metrics status',
  summary: 'Show whether and where metrics are served',
  parameters: {},
  examples: ['metrics status'],
  run: () => callAsOwner('GET /api/metrics', {}),
  text: statusText,
});
