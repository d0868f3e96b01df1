import type { fileRoutes } from '#shared/contracts/files.ts';
import type { Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

export function fileHandlers(_parts: Parts): Handlers<typeof fileRoutes> {
  return {} as Handlers<typeof fileRoutes>;
}
