import type { z } from 'zod';

/** Names each field that failed validation, and why. */
export function describeIssues(error: z.ZodError): string {
  const described = error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.').slice(0, 80)}: ${message}` : message));
  return `${described.join('; ')}.`;
}
