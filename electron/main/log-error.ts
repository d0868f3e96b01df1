import { messageOf } from '#shared/errors.ts';

export function logError(error: unknown): void {
  console.error(`sconsole: ${messageOf(error)}`);
}
