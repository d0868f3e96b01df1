import { useHost } from './queries.ts';

/** False on a paired phone, which may look, write, approve and type, but not manage. False until known. */
export function useMayManage(): boolean {
  return useHost('GET /api/self', {}).data?.rights.includes('owner') ?? false;
}
