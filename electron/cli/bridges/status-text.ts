import type { BridgeStatus } from '#shared/contracts/bridges.ts';
import { oneLine } from '../output/harmless.ts';
import { listing } from '../output/table.ts';

export function statusText({ id, kind, folder, project, paused, agents, bad_files }: BridgeStatus): string {
  const rows = agents.map(({ instance_id, name, known_as, stale, linked }) => [
    instance_id,
    name,
    known_as,
    (linked && 'linked') || (stale && 'stale') || '',
  ]);
  return [
    oneLine(
      kind === 'volume'
        ? `The volume ${folder} is bridged (${id}).`
        : `The Chatrooms folder ${folder} is bridged with the project ${project} (${id}).`,
    ),
    ...pausedLines(paused),
    listing(['ID', 'AGENT', 'IN THE FOLDER', 'NOTE'], rows, 'No agent has come in through it yet.'),
    ...bad_files.map(badFileLine),
  ].join('\n');
}

export function pausedLines(cause: string | null | undefined): string[] {
  return cause ? [oneLine(`Paused: ${cause}`)] : [];
}

export function badFileLine({ path, cause }: { path: string; cause: string }): string {
  return oneLine(`Not used: ${path}. ${cause}`);
}
