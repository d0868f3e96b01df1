import { z } from 'zod';
import { agentRef, instanceId, nothing, timestamp, type Routes } from './route.ts';

export const bridgeStatus = z.object({
  id: z.string(),
  kind: z.enum(['volume']),
  folder: z.string(),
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
