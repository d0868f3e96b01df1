import type { bridgeRoutes } from '#shared/contracts/bridges.ts';
import type { Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

export function bridgeHandlers(_parts: Parts): Handlers<typeof bridgeRoutes> {
  return {} as Handlers<typeof bridgeRoutes>;
}
