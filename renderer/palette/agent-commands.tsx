import {
  Bell,
  BellOff,
  Bot,
  Crown,
  Folder,
  Inbox,
  MessageSquarePlus,
  Pencil,
  RotateCw,
  Square,
  Trash2,
  type LucideIcon,
} from 'lucide-react';
import type { AgentSummary } from '#shared/contracts/agents.ts';
import { RemoveDialog, RenameDialog, RestartAfreshDialog, RestartDialog } from '../agents/agent-dialogs.tsx';
import { groupAgents, useAgents } from '../agents/roster.ts';
import { t as agentText } from '../agents/text.ts';
import { call } from '../connection/call.ts';
import { useHost } from '../connection/queries.ts';
import { useMayManage } from '../connection/rights.ts';
import { attempt } from '../controls/failures.tsx';
import { showAgent, showDetails, useNavigation } from '../layout/navigation.ts';
import { t as layoutText } from '../layout/text.ts';
import type { Command } from './command.ts';
import { openOverlay } from './overlay.ts';
import { t } from './text.ts';

type Action = [id: string, icon: LucideIcon, label: string, run: () => void];

function nameOf(agent: AgentSummary): string {
  return agent.local ? agent.name : agent.address;
}

function managing(agent: AgentSummary, running: boolean, bellOn: boolean): Action[] {
  const target = { agent: agent.instance_id };
  const ask = (Dialog: typeof RenameDialog) => (): void =>
    openOverlay((onClose) => <Dialog agent={agent} onClose={onClose} />);
  const restart = (): void => attempt(call('POST /api/terminals/:agent/restart', target));
  const stop = (): void => attempt(call('POST /api/terminals/:agent/stop', target));
  const switchBell = (): void => attempt(call('POST /api/doorbell/switch', { ...target, enabled: !bellOn }));
  const coordinate = (): void =>
    attempt(call('POST /api/doorbell/coordinator', agent.coordinator ? { agent: null } : target));
  const stopping: Action[] = running ? [['stop', Square, agentText('stop'), stop]] : [];
  return [
    ['restart', RotateCw, agentText('restart'), running ? ask(RestartDialog) : restart],
    ['restart afresh', MessageSquarePlus, agentText('afreshItem'), ask(RestartAfreshDialog)],
    ...stopping,
    ['rename', Pencil, agentText('renameItem'), ask(RenameDialog)],
    ['doorbell', bellOn ? BellOff : Bell, agentText(bellOn ? 'turnBellOff' : 'turnBellOn'), switchBell],
    ['coordinator', Crown, agentText(agent.coordinator ? 'unsetCoordinator' : 'makeCoordinator'), coordinate],
    ['remove', Trash2, agentText('removeItem'), ask(RemoveDialog)],
  ];
}

/** Going to each agent, and what can be done to each. The chosen agent's actions come first. */
export function useAgentCommands(): Record<'agents' | 'actions', Command[]> {
  const agents = groupAgents(useAgents()).flatMap(([, members]) => members);
  const terminals = useHost('GET /api/terminals', {}).data ?? [];
  const bells = useHost('GET /api/doorbell', {}).data?.agents ?? [];
  const chosen = useNavigation((navigation) => navigation.chosen);
  const mayManage = useMayManage();

  function actionsOn(agent: AgentSummary): Command[] {
    const id = agent.instance_id;
    const running = terminals.some((terminal) => terminal.instance_id === id && terminal.exit === null);
    const bellOn = bells.find((bell) => bell.instance_id === id)?.enabled ?? true;
    const actions: Action[] = [
      ['inbox', Inbox, layoutText('inbox'), () => showDetails(id, 'inbox')],
      ['files', Folder, t('files'), () => showDetails(id, 'files')],
      ...(mayManage && agent.local && !agent.bridge ? managing(agent, running, bellOn) : []),
    ];
    return actions.map(([action, icon, label, run]) => ({
      id: `${action} ${nameOf(agent)}`,
      icon,
      label: t('within', { whole: nameOf(agent), part: label }),
      onlyWhenSought: id !== chosen,
      run,
    }));
  }

  return {
    agents: agents.map((agent) => ({
      id: `agent ${nameOf(agent)}`,
      icon: Bot,
      label: nameOf(agent),
      note: `${agent.project} · ${agentText(agent.state)}`,
      run: () => showAgent(agent.instance_id),
    })),
    actions: agents
      .toSorted((a, b) => Number(b.instance_id === chosen) - Number(a.instance_id === chosen))
      .flatMap(actionsOn),
  };
}
