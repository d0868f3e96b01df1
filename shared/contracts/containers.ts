import { z } from 'zod';
import { nothing, portNumber, type Routes } from './route.ts';

const containerStatus = z.object({
  addresses: z
    .array(z.string())
    .describe('Further addresses that serve agent routes only; none when it is off'),
  port: z.int(),
  urls: z.array(z.string()),
  tokenless: z.boolean().describe('Whether uploads there need no token'),
  problem: z.string().nullable().describe('Why an address is not being listened on'),
  suggested: z
    .array(z.object({ address: z.string(), interface: z.string() }))
    .describe("This machine's container bridges"),
  upload_tokens: z.array(z.object({ id: z.string(), label: z.string() })),
});

export const containerRoutes = {
  'GET /api/containers': {
    summary: 'The listener for containers',
    access: ['owner'],
    input: nothing,
    output: containerStatus,
  },
  'PUT /api/containers': {
    summary: 'Change the listener for containers',
    access: ['owner'],
    input: z.object({
      addresses: z.array(z.string().max(255)).max(8).optional(),
      port: portNumber.optional().describe("By default the host's own; 0 takes any free port"),
      tokenless: z.boolean().optional(),
    }),
    output: containerStatus,
  },
  'POST /api/containers/upload-tokens': {
    summary: 'An upload-only token, and URLs that carry it for scripts that send none',
    access: ['owner'],
    input: nothing,
    output: z.object({
      token: z.string(),
      server_urls: z.array(z.string()).describe('Values for SCONSOLE_SERVER'),
    }),
  },
} as const satisfies Routes;

export type ContainerStatus = z.infer<typeof containerStatus>;
