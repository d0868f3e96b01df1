import type { remoteConsoleRoutes } from '#shared/contracts/remote-console.ts';
import type { Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

export function remoteConsoleHandlers(_parts: Parts): Handlers<typeof remoteConsoleRoutes> {
  return {} as Handlers<typeof remoteConsoleRoutes>;
}
