import type { Adapter, Launch } from './adapter.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { leadingAssignments, locate } from './command-line.ts';
import { gemini } from './gemini.ts';
import { withReplacements } from './nesting.ts';
import { opencode } from './opencode.ts';
import { attachThroughWrapper } from './wrapper.ts';

export type { Launch };

const adapters: Record<Exclude<Launch['adapter'], 'none'>, Adapter> = {
  'claude-code': claudeCode,
  codex,
  gemini,
  opencode,
};

/** The command and environment that start an agent with its identity, instructions, MCP server and hook. */
export async function attach(launch: Launch): Promise<Pick<Launch, 'command' | 'env'>> {
  if (launch.adapter === 'none') return { command: launch.command, env: launch.env };
  const adapter = adapters[launch.adapter];
  const assigned = leadingAssignments(launch.command);
  const asTheCliSeesIt = { ...launch, env: { ...launch.env, ...assigned } };
  const { cli, shell } = locate(asTheCliSeesIt, adapter);
  const own = cli === undefined ? undefined : launch.command.slice(cli + 1);
  const attachment = await adapter.prepare(asTheCliSeesIt, own);

  // `env NAME=value cli` would undo a variable that the adapter has just built on that very value.
  const command = launch.command.map((word, index) => {
    const name = word.split('=', 1)[0] ?? '';
    const isReplaced = index <= Object.keys(assigned).length && Object.hasOwn(attachment.env, name);
    return isReplaced ? `${name}=${attachment.env[name]}` : word;
  });
  const env = withReplacements(launch.env, attachment.env);
  if (cli !== undefined) {
    return { command: command.toSpliced(cli + 1 + (attachment.after ?? 0), 0, ...attachment.flags), env };
  }
  if (process.platform === 'win32') return { command, env };
  return attachThroughWrapper({ ...launch, command, env }, adapter.program, attachment.flags, shell);
}
