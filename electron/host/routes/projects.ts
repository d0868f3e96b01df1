import type { projectRoutes } from '#shared/contracts/projects.ts';
import type { Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

export function projectHandlers(_parts: Parts): Handlers<typeof projectRoutes> {
  return {} as Handlers<typeof projectRoutes>;
}
