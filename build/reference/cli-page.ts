import { agentCommands } from '../../electron/cli/agent-commands.ts';
import type { Command } from '../../electron/cli/command-line/command.ts';
import { meaning, synopsis, usageLine } from '../../electron/cli/command-line/help.ts';
import { ownerCommands } from '../../electron/cli/owner-commands.ts';
import { codeBlock, markdownTable } from './markdown.ts';

const introduction = `# Command line

\`sconsole\` has commands for agents and commands for their owner. The \`sconsole\` on an agent's PATH has only the first kind.

- Every command takes \`--help\`, and \`--json\`, with which it prints only JSON on stdout.
- A failure exits 1, with its cause and remedy on stderr. With \`--json\`, stdout has \`{"error": {"code", "message"}}\`.
- Text that starts with a dash, such as a Markdown list, is an ordinary argument. Put \`--\` before text that looks just like an option.
- Text on stdin is UTF-8, or UTF-16 with a byte order mark. Line ends are kept as they are.

| Variable | Used by | Meaning |
| --- | --- | --- |
| \`SCONSOLE_TOKEN\` | agents | Who the agent is. Agent commands are refused without it, and owner commands with it. |
| \`SCONSOLE_SERVER\` | agents | The host; by default \`http://127.0.0.1:58091\`. |
| \`SCONSOLE_HOME\` | owner | The data folder, through which the running host is found; by default \`~/.sconsole\`. |`;

const mailNotes = `\`send\` and \`reply\` always carry an idempotency key, and use it to try again when an answer is lost.

As text, a message has a header written by the host, and then the sender's words with \`|\` before every line, so a body cannot pass for a header. Control, bidirectional and invisible tag characters are shown as escapes such as \`\\u{1b}\`. With \`--json\` the content is exact, and \`inbox\`, \`wait\` and \`search\` print an array of the messages of the [HTTP API](http.md).`;

export function cliPage(): string[] {
  return [
    introduction,
    '## Agent commands',
    mailNotes,
    ...commandSections(agentCommands),
    '## Owner commands',
    ...commandSections(ownerCommands),
  ];
}

function commandSections(commands: readonly Command[]): string[] {
  const index = commands.map(({ name, summary }) => [
    `[\`${name}\`](#${name.replaceAll(' ', '-')})`,
    summary,
  ]);
  return [markdownTable(['Command', 'Purpose'], index), ...commands.flatMap(commandSection)];
}

function commandSection(command: Command): string[] {
  const rows = Object.entries(command.parameters).map(([key, one]) => [
    `\`${synopsis(key, one)}\``,
    meaning(one),
  ]);
  const examples = command.examples.filter((example) => rows.length > 0 || example !== command.name);
  return [
    `### ${command.name}`,
    `\`${usageLine(command)}\``,
    `${command.summary}. ${command.details ?? ''}`,
    markdownTable(['Argument', 'Meaning'], rows),
    examples.length > 0 ? codeBlock('sh', examples.map((example) => `sconsole ${example}`).join('\n')) : '',
  ];
}
