import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { agentInstructions } from '#shared/agent-instructions.ts';
import { preAllowedTools } from '#shared/mcp-tools.ts';
import { preAllowedCommand, type Adapter } from './adapter.ts';
import { writeLaunchFile } from './launch-files.ts';

const extendable = z.looseObject({
  mcp: z.record(z.string(), z.unknown()).default({}),
  instructions: z.array(z.unknown()).default([]),
  plugin: z.array(z.unknown()).default([]),
});

/** OpenCode merges a file and an inline config into the user's. Ours takes whichever the user left free. */
export const opencode: Adapter = {
  program: 'opencode',
  npmPackage: 'opencode-ai',

  async prepare({ folder, identity, sconsole, env }) {
    const files = join(folder, 'opencode');
    const instructions = await writeLaunchFile(join(files, 'instructions.md'), agentInstructions(identity));
    const plugin = await writeLaunchFile(join(files, 'sconsole.js'), pluginSource(sconsole));
    const base = parseInline((env.OPENCODE_CONFIG && env.OPENCODE_CONFIG_CONTENT) || '{}');
    const config = {
      ...base,
      mcp: { ...base.mcp, sconsole: { type: 'local', command: [sconsole, 'mcp'] } },
      instructions: [...base.instructions, instructions],
      plugin: [...base.plugin, pathToFileURL(plugin).href],
    };
    const [name, value] = env.OPENCODE_CONFIG
      ? ['OPENCODE_CONFIG_CONTENT', JSON.stringify(config)]
      : ['OPENCODE_CONFIG', await writeLaunchFile(join(files, 'opencode.json'), config)];
    return { flags: [], env: { [name]: value } };
  },
};

function parseInline(content: string): z.infer<typeof extendable> {
  try {
    return extendable.parse(JSON.parse(content));
  } catch (cause) {
    throw new Error(
      'OPENCODE_CONFIG_CONTENT is not a plain JSON config, so the mail tools cannot be added to it. ' +
        'Make it plain JSON, or unset OPENCODE_CONFIG.',
      { cause },
    );
  }
}

/**
 * Permissions are added by the plugin, which sees the merged config. Given as config, a `bash` rule would
 * replace the user's `"bash": "ask"`, and every command would run unasked.
 */
function pluginSource(sconsole: string): string {
  const tools = Object.fromEntries(preAllowedTools.map((tool) => [`sconsole_${tool}`, 'allow']));
  return `import { execFile } from 'node:child_process';

const asRules = (value) => (typeof value === 'string' ? { '*': value } : value);

function allowMail(holder) {
  const rules = asRules(holder.permission) ?? {};
  const bash = { ...asRules(rules.bash), ${JSON.stringify(preAllowedCommand)}: 'allow' };
  holder.permission = { ...rules, bash, ...${JSON.stringify(tools)} };
}

const mailNote = () =>
  new Promise((resolve) => {
    const child = execFile(${JSON.stringify(sconsole)}, ['hook'], (error, note) => resolve(error ? '' : note.trim()));
    child.stdin.end();
  });

export const Sconsole = async () => ({
  config: async (config) => {
    allowMail(config);
    // An agent's own rules come after the general ones, and the last match wins.
    for (const agent of Object.values(config.agent ?? {})) {
      if (agent.mode !== 'subagent' && Object.keys(agent.permission ?? {}).length > 0) allowMail(agent);
    }
  },
  'chat.message': async (_, { message, parts }) => {
    const text = await mailNote();
    if (!text) return;
    const id = \`\${parts.at(-1)?.id ?? \`prt_\${message.id}\`}m\`;
    parts.push({ id, sessionID: message.sessionID, messageID: message.id, type: 'text', text, synthetic: true });
  },
});
`;
}
