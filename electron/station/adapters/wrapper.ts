import { basename, delimiter, dirname, join } from 'node:path';
import type { Adapter, Launch } from './adapter.ts';
import { writeLaunchFile } from './launch-files.ts';
import { quote } from './shell-words.ts';

/** A file that the shim uses up, so that only the first start in a terminal resumes. */
const resumeTicket = 'resume-once';

interface Additions {
  flags: string[];
  /** The words that resume the agent's conversation, or none. */
  resume: string[];
}

/**
 * Attaches a CLI that something else starts: a shim of the same name, first on PATH, adds the flags.
 * `shell` is the index of the wrapping shell in the command, if there is one.
 */
export async function attachThroughWrapper(
  launch: Launch,
  adapter: Adapter,
  additions: Additions,
  shell: number | undefined,
): Promise<Pick<Launch, 'command' | 'env'>> {
  const { program } = adapter;
  const shims = join(launch.folder, 'shims', program);
  await writeLaunchFile(join(shims, program), shim(adapter, shims, additions), 0o700);
  if (additions.resume.length > 0) await writeLaunchFile(join(shims, resumeTicket), '');
  const env = { ...launch.env, SCONSOLE_SHIMS: shims, PATH: [shims, launch.env.PATH].join(delimiter) };
  const at = shell === undefined ? undefined : scriptIndex(launch.command, shell);
  if (shell === undefined || at === undefined) return { command: launch.command, env };

  // A login shell may reset PATH, so the script sets it again once the profile has run.
  const folders = [shims, dirname(launch.sconsole)].map(quote);
  const setPath =
    basename(launch.command[shell] ?? '') === 'fish'
      ? `set -gx PATH ${folders.join(' ')} $PATH`
      : `export PATH=${folders.join(':')}:"$PATH"`;
  const script = throughShim(launch.command[at] ?? '', program);
  return { command: launch.command.with(at, `${setPath}; ${script}`), env };
}

/** The shim leaves PATH before it runs the CLI: it cannot loop, and the agent's own children start plain. */
function shim({ program, grammar }: Adapter, shims: string, { flags, resume }: Additions): string {
  const start = (words: string[]): string => `exec "$program" ${words.map(quote).join(' ')} "$@"`;
  const chosen = [...grammar.resumes, ...grammar.choosers].map((word) => `*' ${word}'[\\ =]*`).join('|');
  const resumeUnlessChosen = `if rm ${quote(join(shims, resumeTicket))} 2>/dev/null; then
  case " $* " in ${chosen}) ;; *) ${start([...resume, ...flags])} ;; esac
fi
`;
  return `#!/bin/sh
rest="$PATH:" kept=
while [ -n "$rest" ]; do
  folder=\${rest%%:*} rest=\${rest#*:}
  [ "$folder" -ef ${quote(shims)} ] || kept="$kept:$folder"
done
PATH=\${kept#:} program=\${SCONSOLE_PROGRAM:-${program}}
unset SCONSOLE_PROGRAM
${resume.length > 0 ? resumeUnlessChosen : ''}${start(flags)}
`;
}

/** The script of `SHELL [options] -c SCRIPT`. */
function scriptIndex(command: string[], shell: number): number | undefined {
  let hasScript = false;
  for (let index = shell + 1; index < command.length; index++) {
    const word = command[index] ?? '';
    if (!/^[-+]/.test(word)) return hasScript ? index : undefined;
    hasScript ||= /^-[a-zA-Z]*c[a-zA-Z]*$|^--command$/.test(word);
    if (/^[-+][a-zA-Z]*[oO]$|^--(rcfile|init-file)$/.test(word)) index++;
  }
  return undefined;
}

/** A path passes PATH by, so where one plainly starts a command, the shim is told to run it. */
function throughShim(script: string, program: string): string {
  if (script.includes('<<')) return script;
  const plain = String.raw`[\p{L}\p{N}_@%+.,/~-]`;
  const path = `${plain}*/${program}|'[^']*/${program}'|"[^"]*/${program}"`;
  const command = String.raw`(^\s*|[;&|\n]\s*)((?:\w+=${plain}* +)*)(exec +)?(${path})(?=$|[\s;&|])`;
  const quoted = String.raw`\\.|'[^']*'|"(?:\\.|[^"\\])*"`;
  return script.replace(
    new RegExp(`${command}|${quoted}`, 'gsu'),
    (match, start: string | undefined, assignments: string, exec: string | undefined, found: string) =>
      start === undefined ? match : `${start}${assignments}SCONSOLE_PROGRAM=${found} ${exec ?? ''}${program}`,
  );
}
