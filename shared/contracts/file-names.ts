import { z } from 'zod';

/** An agent's instance id, or any other number. */
export const workspaceId = z.coerce
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1);

export const sha256 = z.string().regex(/^[0-9a-f]{64}$/);

/** One name in one folder, in any script. */
export const fileName = z
  .string()
  .min(1)
  .max(255)
  .regex(/^[^/\\\p{Cc}\p{Surrogate}]*$/u, 'must not hold a slash, a backslash or a control character')
  .refine((name) => name !== '.' && name !== '..', 'must not be "." or ".."');

/** One version of a file in a workspace: by default its latest. */
export const fileRef = z.object({
  workspace: workspaceId,
  name: fileName,
  version: z.coerce.number().int().min(1).optional(),
});

/** It names its bytes by their checksum, so a later upload or a deletion does not change it. */
export const attachment = z.object({ name: fileName, size: z.int().min(0), sha256 });

export const mostAttachments = 20;

export type FileRef = z.infer<typeof fileRef>;
export type Attachment = z.infer<typeof attachment>;
