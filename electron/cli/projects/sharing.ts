import { defineCommand, type Command } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { table } from '../output/table.ts';

const project = { about: 'The project’s name', place: 'positional', label: 'NAME', required: true } as const;

const list = defineCommand({
  name: 'project list',
  summary: 'List the projects here, and those that your team shares',
  parameters: {},
  examples: ['project list'],
  run: () => callAsOwner('GET /api/projects', {}),
  text: (projects) =>
    table([
      ['PROJECT', 'SHARING', 'AGENTS'],
      ...projects.map(({ name, sharing, members }) => [
        name,
        sharing,
        members.map(({ address }) => address).join(', ') || '-',
      ]),
    ]),
});

const share = defineCommand({
  name: 'project share',
  summary: 'Share a project with your team, history included',
  details: 'From then on it lives on the team hub, and takes no post, lock or number while that is away.',
  parameters: { project },
  examples: ['project share shop'],
  run: (input) => callAsOwner('POST /api/projects/share', input),
  text: ({ name }) => `Shared ${name}. On another machine, run: sconsole project join ${name}`,
});

const join = defineCommand({
  name: 'project join',
  summary: 'Join a project that your team shares',
  parameters: { project },
  examples: ['project join shop'],
  run: (input) => callAsOwner('POST /api/projects/join', input),
  text: ({ name }) => `Joined ${name}. Agents started with \`--project ${name}\` work in it.`,
});

export const sharingCommands: readonly Command[] = [list, share, join];
