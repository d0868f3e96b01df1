import { Unlink, Users } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '../connection/call.ts';
import { useHost } from '../connection/queries.ts';
import { useMayManage } from '../connection/rights.ts';
import { FormDialog } from '../controls/form-dialog.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { FileList } from './file-list.tsx';
import type { Listed } from './listing.ts';
import { storedAt } from './stored-file.ts';
import { t } from './text.ts';

export function useInTeam(): boolean {
  return (useHost('GET /api/team', {}).data?.machines.length ?? 0) > 0;
}

export function TeamFiles(): ReactNode {
  const query = useHost('GET /api/team/files', {});
  const mayManage = useMayManage();
  const [leaving, setLeaving] = useState<Listed | null>(null);
  return (
    <>
      <Loaded query={query}>
        {(shared) => (
          <FileList
            files={shared.map((file) => ({
              ...file,
              ...storedAt('GET /api/team/files/:id', { id: file.id }, file),
              at: file.shared_at,
              uploader: file.shared_by,
            }))}
            empty={<Empty icon={Users} title={t('teamEmpty')} hint={t('teamEmptyHint')} />}
            controlsOf={(file) =>
              mayManage &&
              file.removable && (
                <IconButton icon={Unlink} label={t('unshareItem')} onClick={() => setLeaving(file)} />
              )
            }
          />
        )}
      </Loaded>
      {leaving && (
        <FormDialog
          danger
          title={t('unshareTitle', { name: leaving.name })}
          description={t('unshareHint')}
          action={t('unshare')}
          onSubmit={() => call('DELETE /api/team/files/:id', { id: leaving.id })}
          onClose={() => setLeaving(null)}
        />
      )}
    </>
  );
}
