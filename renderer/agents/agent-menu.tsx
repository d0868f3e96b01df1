import {
  Bell,
  BellOff,
  Crown,
  GitBranch,
  MessageSquarePlus,
  Pencil,
  RotateCw,
  Square,
  Trash2,
} from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AgentSummary } from '#shared/contracts/agents.ts';
import { call } from '../connection/call.ts';
import { useHost } from '../connection/queries.ts';
import { useMayManage } from '../connection/rights.ts';
import { attempt } from '../controls/failures.tsx';
import { Menu, MenuItem } from '../controls/menu.tsx';
import { RemoveDialog, RenameDialog, RestartAfreshDialog, RestartDialog } from './agent-dialogs.tsx';
import { useBell, useTerminal } from './roster.ts';
import { t } from './text.ts';
import { RemoveWorktreeDialog } from './worktree.tsx';

const dialogs = {
  rename: RenameDialog,
  remove: RemoveDialog,
  restart: RestartDialog,
  afresh: RestartAfreshDialog,
};

export function AgentMenu({ agent }: { agent: AgentSummary }): ReactNode {
  return useMayManage() && agent.local && !agent.bridge && <OwnAgentMenu agent={agent} />;
}

function OwnAgentMenu({ agent }: { agent: AgentSummary }): ReactNode {
  const [dialog, setDialog] = useState<keyof typeof dialogs | null>(null);
  const Dialog = dialog && dialogs[dialog];
  const target = { agent: agent.instance_id };
  const terminal = useTerminal(agent.instance_id);
  const running = terminal?.exit === null;
  const bellOn = useBell(agent.instance_id)?.enabled ?? true;
  const worktree = useHost('GET /api/worktrees', {}).data?.find(
    (each) => each.instance_id === agent.instance_id,
  );
  const [removingWorktree, setRemovingWorktree] = useState(false);
  return (
    <>
      <Menu label={t('actions', { name: agent.name })}>
        {running && (
          <MenuItem
            icon={Square}
            label={t('stop')}
            onSelect={() => attempt(call('POST /api/terminals/:agent/stop', target))}
          />
        )}
        <MenuItem
          icon={RotateCw}
          label={t('restart')}
          onSelect={() =>
            running ? setDialog('restart') : attempt(call('POST /api/terminals/:agent/restart', target))
          }
        />
        <MenuItem icon={MessageSquarePlus} label={t('afreshItem')} onSelect={() => setDialog('afresh')} />
        <MenuItem icon={Pencil} label={t('renameItem')} onSelect={() => setDialog('rename')} />
        <MenuItem
          icon={bellOn ? BellOff : Bell}
          label={t(bellOn ? 'turnBellOff' : 'turnBellOn')}
          onSelect={() => attempt(call('POST /api/doorbell/switch', { ...target, enabled: !bellOn }))}
        />
        <MenuItem
          icon={Crown}
          label={t(agent.coordinator ? 'unsetCoordinator' : 'makeCoordinator')}
          onSelect={() =>
            attempt(call('POST /api/doorbell/coordinator', agent.coordinator ? { agent: null } : target))
          }
        />
        {worktree && (
          <MenuItem
            icon={GitBranch}
            label={t('removeWorktreeItem')}
            onSelect={() => setRemovingWorktree(true)}
          />
        )}
        <MenuItem icon={Trash2} label={t('removeItem')} onSelect={() => setDialog('remove')} />
      </Menu>
      {Dialog && <Dialog agent={agent} onClose={() => setDialog(null)} />}
      {removingWorktree && worktree && (
        <RemoveWorktreeDialog worktree={worktree} onClose={() => setRemovingWorktree(false)} />
      )}
    </>
  );
}
