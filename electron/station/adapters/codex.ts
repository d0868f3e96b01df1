import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { agentInstructions } from '#shared/agent-instructions.ts';
import { preAllowedTools } from '#shared/mcp-tools.ts';
import { agentVariables, type Adapter, type Launch } from './adapter.ts';
import { unlessMissing } from './launch-files.ts';
import { optionValues } from './shell-words.ts';

const sandboxNote =
  'Your sandbox may keep the `sconsole` command from its host. The MCP tools are not affected.\n';

/**
 * Any `-c` also keeps Codex off its shared daemon, where commands would run with another agent's token.
 * There is no hook and no allowed command: Codex keeps both in the user's own files.
 */
export const codex: Adapter = {
  program: 'codex',
  npmPackage: '@openai/codex',

  async prepare(launch, own) {
    const ours = agentInstructions(launch.identity) + sandboxNote;
    const theirs = await ownInstructions(launch, own ?? []);
    const tools = preAllowedTools.map((tool) => `${tool}={approval_mode="approve"}`).join(',');
    const server = `command=${toml(launch.sconsole)},args=["mcp"],env_vars=${toml(agentVariables)}`;
    const settings = [
      `mcp_servers.sconsole={${server},tools={${tools}}}`,
      `developer_instructions=${toml(theirs ? `${theirs}\n\n${ours}` : ours)}`,
    ];
    return { flags: settings.flatMap((setting) => ['-c', setting]), env: {} };
  },
};

/** JSON's strings and lists are TOML's too, but for a bare DEL. */
function toml(value: string | string[]): string {
  return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}

/** The user's `developer_instructions`, which ours would otherwise replace. */
async function ownInstructions({ env, cwd }: Launch, own: string[]): Promise<string | undefined> {
  const home = resolve(cwd, env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex'));
  const profiles = optionValues(own, '-p', '--profile').map((name) => `${name}.config.toml`);
  for (const file of [...profiles, 'config.toml']) {
    const found = instructionsIn((await unlessMissing(readFile(join(home, file), 'utf8'))) ?? '');
    if (found !== undefined) return found;
  }
  return undefined;
}

function instructionsIn(config: string): string | undefined {
  try {
    const value = parse(config.replace(/^\uFEFF/, '')).developer_instructions;
    return typeof value === 'string' ? value : undefined;
  } catch {
    // Codex reports a broken file itself, with the line.
    return undefined;
  }
}
