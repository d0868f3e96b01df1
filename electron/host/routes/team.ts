import type { teamRoutes } from '#shared/contracts/team.ts';
import type { Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

export function teamHandlers(_parts: Parts): Handlers<typeof teamRoutes> {
  return {} as Handlers<typeof teamRoutes>;
}
