import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { preAllowedTools } from '#shared/mcp-tools.ts';
import { instructionsFor, preAllowedCommand, type Adapter } from './adapter.ts';
import { reportedConversation, reportPath } from './conversation.ts';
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
  grammar: {
    switches: '--auto -c --continue --fork --mdns --mini --no-replay --print-logs --pure'.split(' '),
    lists: ['--cors'],
    resumes: ['--session', '-s'],
    choosers: ['--continue', '-c', '--fork'],
    prompts: ['--prompt'],
    positional: 'setting',
  },
  lastConversation: reportedConversation,

  async prepare(launch) {
    const { folder, sconsole, env } = launch;
    const files = join(folder, 'opencode');
    const instructions = await writeLaunchFile(join(files, 'instructions.md'), instructionsFor(launch));
    const plugin = await writeLaunchFile(
      join(files, 'sconsole.js'),
      pluginSource(sconsole, reportPath(folder)),
    );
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
function pluginSource(sconsole: string, report: string): string {
  const tools = Object.fromEntries(preAllowedTools.map((tool) => [`sconsole_${tool}`, 'allow']));
  return `import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';

const subagentSessions = new Set();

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
  event: async ({ event: { type, properties } }) => {
    if (type.startsWith('session.') && properties?.info?.parentID) subagentSessions.add(properties.info.id);
  },
  'chat.message': async (_, { message, parts }) => {
    if (!subagentSessions.has(message.sessionID)) {
      await writeFile(${JSON.stringify(report)}, JSON.stringify({ session_id: message.sessionID })).catch(() => {});
    }
    const text = await mailNote();
    if (!text) return;
    const id = \`\${parts.at(-1)?.id ?? \`prt_\${message.id}\`}m\`;
    parts.push({ id, sessionID: message.sessionID, messageID: message.id, type: 'text', text, synthetic: true });
  },
});
`;
}
