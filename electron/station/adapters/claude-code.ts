import { join } from 'node:path';
import { agentInstructions } from '#shared/agent-instructions.ts';
import { preAllowedTools } from '#shared/mcp-tools.ts';
import { preAllowedCommand, type Adapter } from './adapter.ts';
import { writeLaunchFile } from './launch-files.ts';
import { optionValues, quote } from './shell-words.ts';

/**
 * Only flags that add up when repeated are used, so the user's own stay in force: hooks come as a plugin,
 * because a second `--settings` replaces the first.
 */
export const claudeCode: Adapter = {
  program: 'claude',
  npmPackage: '@anthropic-ai/claude-code',

  async prepare({ folder, identity, sconsole }, own) {
    const plugin = join(folder, 'claude-code', 'plugin');
    const instructions = agentInstructions(identity);
    // There is room for one appended system prompt. If it is or may be the user's, a hook gives ours.
    const systemPromptIsFree =
      own !== undefined &&
      optionValues(own, '--append-system-prompt', '--append-system-prompt-file').length === 0;
    const instructionsFile = await writeLaunchFile(join(plugin, 'instructions.md'), instructions);

    await writeLaunchFile(join(plugin, '.claude-plugin', 'plugin.json'), {
      name: 'sconsole',
      description: 'Mentions waiting Sconsole mail',
    });
    await writeLaunchFile(join(plugin, 'hooks', 'hooks.json'), {
      hooks: {
        UserPromptSubmit: hook(`${quote(sconsole)} hook --event UserPromptSubmit`),
        ...(!systemPromptIsFree && { SessionStart: hook(`cat ${quote(instructionsFile)}`) }),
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

function hook(command: string): object[] {
  return [{ hooks: [{ type: 'command', command }] }];
}
