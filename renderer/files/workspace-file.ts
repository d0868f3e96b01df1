import type { FileVersion } from '#shared/contracts/files.ts';
import type { Listed } from './listing.ts';
import { storedAt } from './stored-file.ts';

export interface WorkspaceFile extends Listed {
  workspace: number;
  version: number;
}

/** Its path names the version, so that what is downloaded is what was listed. */
export function workspaceFile(workspace: number, file: FileVersion): WorkspaceFile {
  const { name, version, modified, uploader } = file;
  return {
    ...storedAt('GET /api/workspaces/:workspace/files/:name', { workspace, name, version }, file),
    id: `${workspace}/${name}`,
    at: new Date(modified * 1000).toISOString(),
    workspace,
    version,
    uploader,
  };
}
