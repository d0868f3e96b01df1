import type { containerRoutes } from '#shared/contracts/containers.ts';
import type { Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

export function containerHandlers(_parts: Parts): Handlers<typeof containerRoutes> {
  return {} as Handlers<typeof containerRoutes>;
}
