import type { RemoteConsoleStatus } from '#shared/contracts/remote-console.ts';

export function statusText({ enabled, urls, problem }: RemoteConsoleStatus): string {
  if (problem) return `The remote console is not listening. ${problem}`;
  return enabled ? `The remote console is on, at ${urls.join(', ')}` : 'The remote console is off.';
}
