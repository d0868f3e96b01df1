import type { Terminal } from '@xterm/xterm';
import { native } from '../connection/native.ts';
import { startUploads } from '../files/uploads.ts';
import { pastePath } from './paste.ts';

export function uploadPlace(agentId: number): string {
  return `terminal:${agentId}`;
}

/** A browser tells no paths, so there a file is copied to the agent's workspace and that path goes in. */
export function insertFiles(screen: Terminal, files: File[], agentId: number, dataFolder: string): void {
  const separator = dataFolder.startsWith('/') ? '/' : '\\';
  for (const file of files) {
    const path = native?.pathOf(file);
    if (path) pastePath(screen, path);
    else
      startUploads([file], {
        place: uploadPlace(agentId),
        workspace: agentId,
        onStored: ({ name }) =>
          pastePath(screen, [dataFolder, 'agent_upload', agentId, name].join(separator)),
      });
  }
  screen.focus();
}
