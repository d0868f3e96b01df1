import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { preAllowedTools } from '#shared/mcp-tools.ts';
import { instructionsFor, preAllowedCommand, type Adapter } from './adapter.ts';
import { reportCommand, reportedConversation } from './conversation.ts';
import { unlessMissing, writeLaunchFile } from './launch-files.ts';
import { optionValues, quote } from './shell-words.ts';

/**
 * Only flags that add up when repeated are used, so the user's own stay in force: hooks come as a plugin,
 * because a second `--settings` replaces the first.
 */
export const claudeCode: Adapter = {
  program: 'claude',
  npmPackage: '@anthropic-ai/claude-code',
  grammar: {
    switches: `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief
      --chrome -c --continue --dangerously-skip-permissions --disable-slash-commands --fork-session --ide
      --exclude-dynamic-system-prompt-sections --no-chrome --no-session-persistence -p --print --restricted
      --safe-mode --strict-mcp-config --tmux --verbose`.split(/\s+/),
    lists: `--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file
      --mcp-config --tools`.split(/\s+/),
    resumes: ['--resume', '-r'],
    choosers: ['--continue', '-c', '--session-id', '--fork-session', '--from-pr', '--teleport'],
    prompts: [],
    positional: 'prompt',
  },
  lastConversation: reportedConversation,

  async prepare(launch, own, resuming) {
    const { folder, sconsole } = launch;
    const plugin = join(folder, 'claude-code', 'plugin');
    const instructions = instructionsFor(launch);
    // There is room for one appended system prompt. If it is or may be the user's, a hook gives ours.
    const systemPromptIsFree =
      own !== undefined &&
      optionValues(own, '--append-system-prompt', '--append-system-prompt-file').length === 0;
    const instructionsFile = join(plugin, 'instructions.md');
    // A resumed conversation keeps its first system prompt, so a hook also gives instructions that have changed.
    const haveChanged =
      resuming && (await unlessMissing(readFile(instructionsFile, 'utf8'))) !== instructions;
    const giveInstructions = !systemPromptIsFree || haveChanged ? [`cat ${quote(instructionsFile)}`] : [];
    await writeLaunchFile(instructionsFile, instructions);

    await writeLaunchFile(join(plugin, '.claude-plugin', 'plugin.json'), {
      name: 'sconsole',
      description: 'Mentions waiting Sconsole mail',
    });
    await writeLaunchFile(join(plugin, 'hooks', 'hooks.json'), {
      hooks: {
        UserPromptSubmit: hook(`${quote(sconsole)} hook --event UserPromptSubmit`, reportCommand(folder)),
        SessionStart: hook(...giveInstructions, reportCommand(folder)),
      },
    });
    const servers = await writeLaunchFile(join(folder, 'claude-code', 'mcp.json'), {
      mcpServers: { sconsole: { command: sconsole, args: ['mcp'] } },
    });
    const allowed = [
      ...preAllowedTools.map((tool) => `mcp__sconsole__${tool}`),
      `Bash(${preAllowedCommand})`,
    ];

    // Written with `=`: otherwise the list options would swallow a prompt that follows them.
    const flags = [
      `--mcp-config=${servers}`,
      `--plugin-dir=${plugin}`,
      `--allowedTools=${allowed.join(',')}`,
    ];
    if (systemPromptIsFree) flags.push(`--append-system-prompt=${instructions}`);
    return { flags, env: {} };
  },
};

function hook(...commands: string[]): object[] {
  return [{ hooks: commands.map((command) => ({ type: 'command', command })) }];
}
