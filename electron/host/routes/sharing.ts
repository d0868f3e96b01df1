import type { sharingRoutes } from '#shared/contracts/files.ts';
import type { Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

export function sharingHandlers(_parts: Parts): Handlers<typeof sharingRoutes> {
  return {} as Handlers<typeof sharingRoutes>;
}
