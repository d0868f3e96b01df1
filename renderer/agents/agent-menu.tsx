import {
  Bell,
  BellOff,
  Crown,
  Ellipsis,
  Pencil,
  RotateCw,
  Square,
  Trash2,
  type LucideIcon,
} from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import type { AgentSummary } from '#shared/contracts/agents.ts';
import { call } from '../connection/call.ts';
import { useMayManage } from '../connection/rights.ts';
import { attempt } from '../controls/failures.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { RemoveDialog, RenameDialog, RestartDialog } from './agent-dialogs.tsx';
import { useBell, useTerminal } from './roster.ts';
import { t } from './text.ts';

const dialogs = { rename: RenameDialog, remove: RemoveDialog, restart: RestartDialog };

function Item({
  icon: Icon,
  label,
  onSelect,
}: {
  icon: LucideIcon;
  label: string;
  onSelect: () => void;
}): ReactNode {
  return (
    <DropdownMenu.Item className="menu-item" onSelect={onSelect}>
      <Icon />
      {label}
    </DropdownMenu.Item>
  );
}

export function AgentMenu({ agent }: { agent: AgentSummary }): ReactNode {
  const [dialog, setDialog] = useState<keyof typeof dialogs | null>(null);
  const Dialog = dialog && dialogs[dialog];
  const target = { agent: agent.instance_id };
  const terminal = useTerminal(agent.instance_id);
  const running = terminal?.exit === null;
  const bellOn = useBell(agent.instance_id)?.enabled ?? true;
  if (!useMayManage() || !agent.local) return null;
  return (
    <>
      <DropdownMenu.Root modal={false}>
        <DropdownMenu.Trigger asChild>
          <IconButton icon={Ellipsis} label={t('actions', { name: agent.name })} />
        </DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content className="menu" align="start" collisionPadding={8}>
            {running && (
              <Item
                icon={Square}
                label={t('stop')}
                onSelect={() => attempt(call('POST /api/terminals/:agent/stop', target))}
              />
            )}
            <Item
              icon={RotateCw}
              label={t('restart')}
              onSelect={() =>
                running ? setDialog('restart') : attempt(call('POST /api/terminals/:agent/restart', target))
              }
            />
            <Item icon={Pencil} label={t('renameItem')} onSelect={() => setDialog('rename')} />
            <Item
              icon={bellOn ? BellOff : Bell}
              label={t(bellOn ? 'turnBellOff' : 'turnBellOn')}
              onSelect={() => attempt(call('POST /api/doorbell/switch', { ...target, enabled: !bellOn }))}
            />
            <Item
              icon={Crown}
              label={t(agent.coordinator ? 'unsetCoordinator' : 'makeCoordinator')}
              onSelect={() =>
                attempt(call('POST /api/doorbell/coordinator', agent.coordinator ? { agent: null } : target))
              }
            />
            <Item icon={Trash2} label={t('removeItem')} onSelect={() => setDialog('remove')} />
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      {Dialog && <Dialog agent={agent} onClose={() => setDialog(null)} />}
    </>
  );
}
