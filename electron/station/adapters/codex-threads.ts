import { open, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Launch } from './adapter.ts';
import { codexHome } from './codex-config.ts';
import { forgottenAt } from './conversation.ts';
import { unlessMissing } from './launch-files.ts';

const transcriptName = /rollout-.*-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$/;
const instructionsEntry = z.object({ payload: z.object({ role: z.literal('developer') }) });
const subagentEntry = z.object({
  payload: z.object({ source: z.object({ subagent: z.unknown() }) }),
});

/**
 * The thread last written to that was given this agent's instructions. Codex's own ways of telling do not serve:
 * a hook needs trust that is kept in the user's files, and `notify` would replace theirs and misses a first turn
 * that is cut short.
 */
export async function latestThread(launch: Launch): Promise<string | undefined> {
  const folder = join(codexHome(launch), 'sessions');
  const since = await forgottenAt(launch.folder);
  const names = (await unlessMissing(readdir(folder, { recursive: true }))) ?? [];
  const transcripts = await Promise.all(
    names
      .filter((name) => transcriptName.test(name))
      .map((name) => join(folder, name))
      .map(async (path) => ({ path, written: (await unlessMissing(stat(path)))?.mtimeMs ?? 0 })),
  );
  const recent = transcripts.filter(({ written }) => written > since).sort((a, b) => b.written - a.written);
  for (const { path } of recent) {
    const owner = await unlessMissing(lastInstructed(path));
    if (owner === launch.identity.instanceId) return transcriptName.exec(path)?.[1];
  }
  return undefined;
}

/** The agent whose instructions a thread had last. What a tool printed, or a user pasted, does not count. */
async function lastInstructed(path: string): Promise<number | undefined> {
  await using file = await open(path);
  let agentId: number | undefined;
  for await (const line of file.readLines({ autoClose: false })) {
    if (line.includes('"session_meta"') && holds(line, subagentEntry)) return undefined;
    const named = /`, instance id (\d+)\) in the project/.exec(line);
    if (named && holds(line, instructionsEntry)) agentId = Number(named[1]);
  }
  return agentId;
}

function holds(line: string, entry: z.ZodType): boolean {
  try {
    return entry.safeParse(JSON.parse(line)).success;
  } catch {
    // A crash can cut the last line short.
    return false;
  }
}
