import {
  Bell,
  BellOff,
  Crown,
  MessageSquarePlus,
  Pencil,
  RotateCw,
  Square,
  Trash2,
  type LucideIcon,
} from 'lucide-react';
import type { AgentSummary } from '#shared/contracts/agents.ts';
import { call } from '../connection/call.ts';
import { attempt } from '../controls/failures.tsx';
import { RemoveDialog, RenameDialog, RestartAfreshDialog, RestartDialog } from './agent-dialogs.tsx';
import { t } from './text.ts';

export type AgentAction = [id: string, icon: LucideIcon, label: string, run: () => void];
export type AgentDialog = typeof RenameDialog;

/** What an owner can do to one of their agents, from its menu or the palette. Removing it comes last. */
export function managingActions(
  agent: AgentSummary,
  { running, bellOn }: { running: boolean; bellOn: boolean },
  open: (dialog: AgentDialog) => void,
): AgentAction[] {
  const target = { agent: agent.instance_id };
  const restart = (): void => attempt(call('POST /api/terminals/:agent/restart', target));
  const stop = (): void => attempt(call('POST /api/terminals/:agent/stop', target));
  const switchBell = (): void => attempt(call('POST /api/doorbell/switch', { ...target, enabled: !bellOn }));
  const coordinate = (): void =>
    attempt(call('POST /api/doorbell/coordinator', agent.coordinator ? { agent: null } : target));
  const stopping: AgentAction[] = running ? [['stop', Square, t('stop'), stop]] : [];
  return [
    ['restart', RotateCw, t('restart'), running ? () => open(RestartDialog) : restart],
    ['restart afresh', MessageSquarePlus, t('afreshItem'), () => open(RestartAfreshDialog)],
    ...stopping,
    ['rename', Pencil, t('renameItem'), () => open(RenameDialog)],
    ['doorbell', bellOn ? BellOff : Bell, t(bellOn ? 'turnBellOff' : 'turnBellOn'), switchBell],
    ['coordinator', Crown, t(agent.coordinator ? 'unsetCoordinator' : 'makeCoordinator'), coordinate],
    ['remove', Trash2, t('removeItem'), () => open(RemoveDialog)],
  ];
}
