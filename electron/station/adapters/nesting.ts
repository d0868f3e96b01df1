import { delimiter } from 'node:path';
import { agentVariables, type Environment } from './adapter.ts';

/** Holds the user's own value of a variable that an adapter replaced; empty if there was none. */
const ownPrefix = 'SCONSOLE_OWN_';

/** Set by an agent CLI for its children. Named one by one, as users' settings share their prefixes. */
const markers = new Set([
  ...agentVariables,
  'SCONSOLE_SHIMS',
  'AI_AGENT',
  'CLAUDECODE',
  'CLAUDE_CODE_CHILD_SESSION',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_EXECPATH',
  'CLAUDE_CODE_MESSAGING_SOCKET',
  'CLAUDE_CODE_MESSAGING_TOKEN',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_SSE_PORT',
  'CLAUDE_ENV_FILE',
  'CLAUDE_PID',
  'CLAUDE_PLUGIN_ROOT',
  'CLAUDE_PROJECT_DIR',
  'CODEX_CI',
  'CODEX_INTERNAL_ORIGINATOR_OVERRIDE',
  'CODEX_MANAGED_BY_BUN',
  'CODEX_MANAGED_BY_NPM',
  'CODEX_MANAGED_PACKAGE_ROOT',
  'CODEX_SANDBOX',
  'CODEX_SANDBOX_NETWORK_DISABLED',
  'CODEX_SESSION_ID',
  'CODEX_THREAD_ID',
  'GEMINI_CLI',
  'GEMINI_CLI_NO_RELAUNCH',
  'GEMINI_PROJECT_DIR',
  'GEMINI_SESSION_ID',
  'OPENCODE',
  'OPENCODE_PID',
]);

/** `env` with an adapter's variables, in a way that `withoutNesting` can undo. */
export function withReplacements(env: Environment, replacements: Environment): Environment {
  const own = Object.keys(replacements).map((name): [string, string] => [ownPrefix + name, env[name] ?? '']);
  return { ...env, ...Object.fromEntries(own), ...replacements };
}

/** The environment as it was before an agent CLI, or a launch of ours, added to it. */
export function withoutNesting(env: Record<string, string | undefined>): Environment {
  const clean: Environment = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || markers.has(name) || name.startsWith(ownPrefix)) continue;
    const own = env[ownPrefix + name];
    if (own !== '') clean[name] = own ?? value;
  }
  // Too common a name to drop unless it is OpenCode's.
  if (env.OPENCODE) delete clean.AGENT;
  if (clean.PATH && env.SCONSOLE_SHIMS) {
    clean.PATH = clean.PATH.split(delimiter)
      .filter((folder) => folder !== env.SCONSOLE_SHIMS)
      .join(delimiter);
  }
  return clean;
}
