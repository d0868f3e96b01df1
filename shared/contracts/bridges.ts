import { z } from 'zod';
import { projectName } from './agents.ts';
import { agentRef, instanceId, nothing, timestamp, type Routes } from './route.ts';

const bridgeStatus = z.object({
  id: z.string(),
  kind: z.enum(['volume', 'chatrooms']),
  folder: z.string(),
  project: z.string().nullable().describe('The project that holds its rooms and board; null for a volume'),
  paused: z.string().nullable().describe('Why it has stopped, and the remedy'),
  bad_files: z.array(z.object({ path: z.string(), cause: z.string(), since: timestamp })),
  agents: z.array(
    z.object({
      instance_id: instanceId,
      name: z.string(),
      known_as: z.string().describe('Its number or name in the folder'),
      stale: z.boolean().describe('Registered, but with no sign of life'),
      linked: z.boolean().describe('An agent of the console, for which the owner lets the folder speak'),
    }),
  ),
});

/** What a folder held that was not yet in the project. */
const adoption = z.object({
  folder: z.string(),
  project: z.string(),
  dry_run: z.boolean(),
  agents: z.array(z.string()).describe('The names that become agents of the project'),
  name_clashes: z
    .array(z.string())
    .describe('Names that belong to others here: their old posts are kept, and new ones need a link'),
  rooms: z.array(z.object({ name: z.string(), posts: z.int() })),
  posts: z.int(),
  tasks: z.int().describe('On the adopted board'),
  next_id: z.int(),
  to_apply: z.array(z.string()).describe('The task messages that the bot had not processed, in order'),
  bad_files: z.array(z.object({ path: z.string(), cause: z.string() })),
  backup: z.string().nullable().describe('The copy of board.yaml, if there is a board to copy'),
  bridge: bridgeStatus.nullable().describe('Null after a dry run'),
});

const oneBridge = z.object({ id: z.string().max(100) });

export const bridgeRoutes = {
  'GET /api/bridges': {
    summary: 'The bridged folders',
    access: ['owner'],
    input: nothing,
    output: z.array(bridgeStatus),
  },
  'POST /api/bridges/volume': {
    summary: 'Bridge an intercom volume, both ways',
    access: ['owner'],
    input: z.object({ folder: z.string().min(1).max(4096) }),
    output: bridgeStatus,
  },
  'POST /api/bridges/chatrooms': {
    summary:
      'Adopt a Chatrooms folder and bridge it both ways; again, to go on after its board was overwritten',
    access: ['owner'],
    input: z.object({
      folder: z.string().min(1).max(4096).describe('Holds chatrooms/ and tasks/'),
      project: projectName.optional().describe('By default the one that it had, or `default`'),
      dry_run: z.boolean().optional().describe('Report, and write nothing'),
    }),
    output: adoption,
  },
  'DELETE /api/bridges/:id': {
    summary: 'Stop bridging a folder; its mail stays',
    access: ['owner'],
    input: oneBridge,
    output: nothing,
  },
  'PUT /api/bridges/:id/agents/:agent': {
    summary: 'Let a folder speak for an agent of the console, or stop that',
    access: ['owner'],
    input: oneBridge.extend({ agent: agentRef, linked: z.boolean() }),
    output: bridgeStatus,
  },
  'DELETE /api/bridges/:id/agents/:agent': {
    summary: 'Remove a stale registration',
    access: ['owner'],
    input: oneBridge.extend({ agent: agentRef }),
    output: bridgeStatus,
  },
  'POST /api/bridges/:id/agents/:agent/renumber': {
    summary: "Give a folder's agent a new instance id, when a team has its own; the folder keeps the old one",
    access: ['owner'],
    input: oneBridge.extend({ agent: agentRef }),
    output: bridgeStatus,
  },
} as const satisfies Routes;

export type BridgeStatus = z.infer<typeof bridgeStatus>;
export type Adoption = z.infer<typeof adoption>;
