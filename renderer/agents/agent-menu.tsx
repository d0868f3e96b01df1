import { Bell, BellOff, Crown, Pencil, RotateCw, Square, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AgentSummary } from '#shared/contracts/agents.ts';
import { call } from '../connection/call.ts';
import { useMayManage } from '../connection/rights.ts';
import { attempt } from '../controls/failures.tsx';
import { Menu, MenuItem } from '../controls/menu.tsx';
import { RemoveDialog, RenameDialog, RestartDialog } from './agent-dialogs.tsx';
import { useBell, useTerminal } from './roster.ts';
import { t } from './text.ts';

const dialogs = { rename: RenameDialog, remove: RemoveDialog, restart: RestartDialog };

export function AgentMenu({ agent }: { agent: AgentSummary }): ReactNode {
  const [dialog, setDialog] = useState<keyof typeof dialogs | null>(null);
  const Dialog = dialog && dialogs[dialog];
  const target = { agent: agent.instance_id };
  const terminal = useTerminal(agent.instance_id);
  const running = terminal?.exit === null;
  const bellOn = useBell(agent.instance_id)?.enabled ?? true;
  if (!useMayManage() || !agent.local || agent.bridge) return null;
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
        <MenuItem icon={Trash2} label={t('removeItem')} onSelect={() => setDialog('remove')} />
      </Menu>
      {Dialog && <Dialog agent={agent} onClose={() => setDialog(null)} />}
    </>
  );
}
