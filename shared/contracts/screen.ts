import { z } from 'zod';

export const screenState = z.enum(['idle', 'draft', 'working', 'dialog', 'absent', 'unknown']);

/** One thing that was looked at on the way to a decision. `passed` means that it allows a ring. */
export const check = z.object({ name: z.string(), passed: z.boolean(), detail: z.string() });

/** The first and last screen row of the prompt box, counted from 0. */
const boxRows = z.object({ top: z.int(), bottom: z.int() });

export const screenshot = z.object({
  cols: z.int(),
  lines: z.array(z.string()),
  title: z.string(),
  box: boxRows.nullable(),
});

export type ScreenState = z.infer<typeof screenState>;
export type Check = z.infer<typeof check>;
export type BoxRows = z.infer<typeof boxRows>;
export type Screenshot = z.infer<typeof screenshot>;
