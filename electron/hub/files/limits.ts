import { SconsoleError } from '#shared/errors.ts';
import type { Settings } from '#shared/settings.ts';

/** In bytes: the longest name on common file systems. */
const longestName = 255;

export function checkNameLength(name: string): void {
  const bytes = Buffer.byteLength(name);
  if (bytes <= longestName) return;
  throw new SconsoleError(
    'invalid_request',
    `The file name is ${bytes} bytes in UTF-8, and a name may have ${longestName}.`,
    { remedy: 'Upload it under a shorter name.' },
  );
}

/** `held` is what the workspace holds besides this file. */
export function checkRoom(settings: Settings, workspace: number, held: number, size: number): void {
  const { 'limits.uploadBytes': largest, 'limits.workspaceBytes': quota } = settings;
  if (size > largest) {
    throw new SconsoleError(
      'too_large',
      `The file is larger than the limit of ${largest} bytes (\`limits.uploadBytes\`), so nothing was stored.`,
    );
  }
  if (held + size > quota) {
    throw new SconsoleError(
      'disk_full',
      `Workspace ${workspace} holds ${held} bytes, and this file would take it past its quota of ${quota}, so nothing was stored.`,
      {
        remedy:
          'Delete files there, which frees their earlier versions too, or ask the owner to raise `limits.workspaceBytes`.',
      },
    );
  }
}
