import { z } from 'zod';
import { instanceId, nothing, type Routes } from './route.ts';

/** One agent's terminal, or two panes and how they share the room. */
export type Pane = number | Split;

export interface Split {
  direction: 'right' | 'down';
  /** The first pane's part of the room, in per cent. */
  share: number;
  first: Pane;
  second: Pane;
}

const split: z.ZodType<Split, Split> = z.lazy(() =>
  z.object({
    direction: z.enum(['right', 'down']),
    share: z.number().min(0).max(100),
    first: z.union([instanceId, split]),
    second: z.union([instanceId, split]),
  }),
);

export const layout = z.object({
  order: z.array(instanceId).max(10_000).describe('The tabs, from the left'),
  splits: z.array(split).max(1000).describe('Terminals that are shown together'),
  watched: instanceId.nullable().describe('The agent in the centre'),
});

export const layoutRoutes = {
  'GET /api/layout': {
    summary: 'How the console’s terminals are arranged',
    access: ['console', 'phone'],
    input: nothing,
    output: layout,
  },
  'PUT /api/layout': {
    summary: 'Keep the given parts of that arrangement',
    access: ['console'],
    input: layout.partial(),
    output: nothing,
  },
} as const satisfies Routes;

export type Layout = z.infer<typeof layout>;
