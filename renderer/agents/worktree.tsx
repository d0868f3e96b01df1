import { GitBranch, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { WorktreeSummary } from '#shared/contracts/terminals.ts';
import { codeOf, errorCatalogue, messageOf } from '#shared/errors.ts';
import { call } from '../connection/call.ts';
import { refresh, useHost } from '../connection/queries.ts';
import { Checkbox } from '../controls/fields.tsx';
import { FormDialog } from '../controls/form-dialog.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { useAgents, useTerminal } from './roster.ts';
import { t } from './text.ts';

export function WorktreeTag({
  worktree: { branch, changed, path },
}: {
  worktree: WorktreeSummary;
}): ReactNode {
  return (
    <span className="tag worktree-tag" title={path}>
      <GitBranch />
      <span className="clip">{branch ?? t('noBranch')}</span>
      {changed !== null && changed > 0 && <b title={t('changedFiles', { n: changed })}>±{changed}</b>}
    </span>
  );
}

interface RemoveWorktreeProps {
  worktree: WorktreeSummary;
  onClose: () => void;
}

/** The host's refusal names the work that would be lost. Only after it can that work be discarded. */
export function RemoveWorktreeDialog({ worktree, onClose }: RemoveWorktreeProps): ReactNode {
  const agent = worktree.instance_id;
  const running = useTerminal(agent)?.exit === null;
  const [holdsWork, setHoldsWork] = useState(false);
  const [discard, setDiscard] = useState(false);

  async function remove(): Promise<void> {
    if (running) await call('POST /api/terminals/:agent/stop', { agent });
    try {
      await call('POST /api/worktrees/:agent/remove', { agent, discard });
    } catch (error) {
      if (codeOf(error) !== 'uncommitted_work') throw error;
      setHoldsWork(true);
      // That remedy is worded for the command line.
      throw new Error(messageOf(error).replace(errorCatalogue.uncommitted_work.remedy, ''), { cause: error });
    }
    await refresh(['terminals']);
  }

  return (
    <FormDialog
      danger
      title={t('removeWorktreeTitle', { name: worktree.name })}
      description={t(running ? 'removeRunningWorktreeHint' : 'removeWorktreeHint')}
      action={t(holdsWork ? 'discardAndRemove' : 'remove')}
      disabled={holdsWork && !discard}
      onSubmit={remove}
      onClose={onClose}
    >
      <div className="worktree-facts">
        <WorktreeTag worktree={worktree} />
        <code className="muted">{worktree.path}</code>
      </div>
      {holdsWork && <Checkbox label={t('discardWork')} checked={discard} onChange={setDiscard} />}
    </FormDialog>
  );
}

/** A worktree outlives its agent, and would otherwise be out of the console's reach. */
export function LeftoverWorktrees(): ReactNode {
  const agents = useAgents();
  const [removing, setRemoving] = useState<WorktreeSummary>();
  const leftovers = (useHost('GET /api/worktrees', {}).data ?? []).filter(
    (worktree) => !agents.some((agent) => agent.instance_id === worktree.instance_id),
  );
  return (
    <>
      {leftovers.length > 0 && (
        <section aria-label={t('leftovers')}>
          <h2 className="caption">{t('leftovers')}</h2>
          <ul>
            {leftovers.map((worktree) => (
              <li key={worktree.instance_id} className="row leftover">
                <WorktreeTag worktree={worktree} />
                <IconButton
                  icon={Trash2}
                  label={t('removeWorktreeOf', { name: worktree.name })}
                  onClick={() => setRemoving(worktree)}
                />
              </li>
            ))}
          </ul>
        </section>
      )}
      {removing && <RemoveWorktreeDialog worktree={removing} onClose={() => setRemoving(undefined)} />}
    </>
  );
}
