import { table } from '../output/table.ts';
import { optionName, valueLabel, type Command, type Parameter } from './command.ts';

/** Columns that help text fills, narrow enough for a split pane. */
const helpWidth = 80;

export function synopsis(key: string, parameter: Parameter): string {
  const { place, type } = parameter;
  const label = valueLabel(key, parameter);
  if (place === 'rest') return `-- ${label}…`;
  if (place === 'positional') return type === 'list' ? `${label}…` : label;
  return type === 'flag' ? optionName(key) : `${optionName(key)} ${label}`;
}

export function meaning({ about, stdin }: Parameter): string {
  return stdin ? `${about}; \`-\` reads it from stdin` : about;
}

export function usageLine({ name, parameters }: Command): string {
  const parts = Object.entries(parameters).map(([key, parameter]) => {
    const part = parameter.required ? synopsis(key, parameter) : `[${synopsis(key, parameter)}]`;
    return parameter.type === 'list' && !parameter.place ? `${part}…` : part;
  });
  return ['sconsole', name, ...parts].join(' ');
}

export function commandHelp(command: Command): string {
  const rows = Object.entries(command.parameters).map(([key, one]) => [synopsis(key, one), meaning(one)]);
  return [
    `${command.summary}.`,
    `Usage: ${usageLine(command)}`,
    ...(command.details ? [wrap(command.details)] : []),
    indent(table([...rows, ['--json', 'Print only JSON']])),
    `Examples:\n${indent(command.examples.map((example) => `sconsole ${example}`).join('\n'))}`,
  ].join('\n\n');
}

export function overview(sections: Record<string, readonly Command[]>): string {
  const lists = Object.entries(sections)
    .filter(([, commands]) => commands.length > 0)
    .map(([title, commands]) => `${title}:\n${indent(table(commands.map((c) => [c.name, c.summary])))}`);
  return [
    'Usage: sconsole COMMAND [ARGUMENTS] [--json]',
    ...lists,
    'Run `sconsole COMMAND --help` for its options, or `sconsole --version`.',
  ].join('\n\n');
}

function indent(text: string): string {
  return text.replace(/^/gm, '  ');
}

function wrap(text: string): string {
  return text.replace(new RegExp(`(.{1,${helpWidth}})(?: |$)`, 'g'), '$1\n').trimEnd();
}
