import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { native } from '../connection/native.ts';
import { attempt } from './failures.tsx';
import { t } from './text.ts';

/** Opens the system's dialog for a folder. A browser has none, so there it shows nothing. */
export function BrowseButton({ onChoose }: { onChoose: (folder: string) => void }): ReactNode {
  async function browse(): Promise<void> {
    const chosen = await native?.chooseFolder();
    if (chosen) onChoose(chosen);
  }
  return (
    native && (
      <button type="button" className="button" onClick={() => attempt(browse())}>
        <FolderOpen />
        {t('browse')}
      </button>
    )
  );
}
