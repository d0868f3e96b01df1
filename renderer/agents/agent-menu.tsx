import { GitBranch } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AgentSummary } from '#shared/contracts/agents.ts';
import { useHost } from '../connection/queries.ts';
import { useMayManage } from '../connection/rights.ts';
import { Menu, MenuItem } from '../controls/menu.tsx';
import { managingActions, type AgentDialog } from './actions.ts';
import { useBell, useTerminal } from './roster.ts';
import { t } from './text.ts';
import { RemoveWorktreeDialog } from './worktree.tsx';

export function AgentMenu({ agent }: { agent: AgentSummary }): ReactNode {
  return useMayManage() && agent.local && !agent.bridge && <OwnAgentMenu agent={agent} />;
}

function OwnAgentMenu({ agent }: { agent: AgentSummary }): ReactNode {
  const [opened, setOpened] = useState<{ Dialog: AgentDialog } | null>(null);
  const [removingWorktree, setRemovingWorktree] = useState(false);
  const running = useTerminal(agent.instance_id)?.exit === null;
  const bellOn = useBell(agent.instance_id)?.enabled ?? true;
  const worktree = useHost('GET /api/worktrees', {}).data?.find(
    (each) => each.instance_id === agent.instance_id,
  );
  const managing = managingActions(agent, { running, bellOn }, (Dialog) => setOpened({ Dialog }));
  const actions = worktree
    ? managing.toSpliced(-1, 0, [
        'worktree',
        GitBranch,
        t('removeWorktreeItem'),
        () => setRemovingWorktree(true),
      ])
    : managing;
  return (
    <>
      <Menu label={t('actions', { name: agent.name })}>
        {actions.map(([id, icon, label, run]) => (
          <MenuItem key={id} icon={icon} label={label} onSelect={run} />
        ))}
      </Menu>
      {opened && <opened.Dialog agent={agent} onClose={() => setOpened(null)} />}
      {removingWorktree && worktree && (
        <RemoveWorktreeDialog worktree={worktree} onClose={() => setRemovingWorktree(false)} />
      )}
    </>
  );
}
