import { Container, Monitor, RotateCw, SquareTerminal, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentSummary } from '#shared/contracts/agents.ts';
import type { Exit } from '#shared/contracts/terminals.ts';
import { AgentMenu } from '../agents/agent-menu.tsx';
import { CoordinatorMark, PresenceDot, PresenceName, UnreadCount } from '../agents/marks.tsx';
import { useTerminal } from '../agents/roster.ts';
import { WorktreeTag } from '../agents/worktree.tsx';
import { call } from '../connection/call.ts';
import { useHost } from '../connection/queries.ts';
import { useMayManage } from '../connection/rights.ts';
import { attempt } from '../controls/failures.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { LastRing } from '../doorbell/last-ring.tsx';
import { chooseAgent, showDetails, showView } from '../layout/navigation.ts';
import { closePane, forgetTerminal } from './actions.ts';
import { newlineFor } from './keys.ts';
import { LiveScreen } from './live-screen.tsx';
import { dragsTab } from './tab-drag.ts';
import { t } from './text.ts';

interface TerminalPaneProps {
  agent: AgentSummary;
  watched: boolean;
  inSplit: boolean;
}

export function TerminalPane({ agent, watched, inSplit }: TerminalPaneProps): ReactNode {
  const id = agent.instance_id;
  const terminal = useTerminal(id);
  const settings = useHost('GET /api/settings', {});
  const home = useHost('GET /api/self', {}).data?.home_folder;
  if (!agent.local) return <Elsewhere agent={agent} />;
  if (agent.bridge) return <Bridged agent={agent} />;
  if (!terminal) return <NoTerminal agent={agent} />;
  return (
    <section
      className="pane"
      aria-label={t('terminalOf', { name: agent.name })}
      data-watched={watched}
      data-split={inSplit}
      onFocusCapture={() => chooseAgent(id)}
    >
      <header className="row" {...(inSplit && dragsTab(id))}>
        <PresenceDot state={agent.state} />
        <h2 className="clip">{agent.name}</h2>
        {agent.coordinator && <CoordinatorMark />}
        <PresenceName state={agent.state} />
        <UnreadCount count={agent.unread} />
        {terminal.conversation === 'lost' && (
          <span className="tag warn" title={t('lostHint')}>
            {t('lost')}
          </span>
        )}
        <small className="grow clip pane-folder" title={terminal.command.join(' ')}>
          {terminal.profile} · {shortFolder(terminal.worktree?.repository ?? terminal.cwd, home)}
        </small>
        {terminal.worktree && <WorktreeTag worktree={terminal.worktree} />}
        <AgentMenu agent={agent} />
        {inSplit && <IconButton icon={X} label={t('closePane')} onClick={() => closePane(id)} />}
      </header>
      <Loaded query={settings}>
        {(values) => (
          <LiveScreen
            key={terminal.run}
            agentId={id}
            settings={values}
            newline={newlineFor(terminal.newline, agent.state)}
          />
        )}
      </Loaded>
      {terminal.exit ? (
        <ExitBar agent={id} exit={terminal.exit} problem={terminal.problem} />
      ) : (
        <LastRing agentId={id} />
      )}
    </section>
  );
}

function shortFolder(folder: string, home: string | undefined): string {
  return home && `${folder}/`.startsWith(`${home}/`) ? `~${folder.slice(home.length)}` : folder;
}

async function closeTerminal(agent: number): Promise<void> {
  await call('DELETE /api/terminals/:agent', { agent });
  forgetTerminal(agent);
}

function describeExit({ code, signal, stopped }: Exit): string {
  if (stopped) return t('stopped');
  return signal ? t('signal', { signal }) : t('code', { code: code ?? '?' });
}

function RestartButton({ agent, label }: { agent: number; label: string }): ReactNode {
  return (
    <button className="button" onClick={() => attempt(call('POST /api/terminals/:agent/restart', { agent }))}>
      <RotateCw />
      {label}
    </button>
  );
}

function ExitBar({ agent, exit, problem }: { agent: number; exit: Exit; problem: string | null }): ReactNode {
  const mayManage = useMayManage();
  return (
    <footer className="exit-bar" data-failed={!exit.stopped && (exit.signal !== null || exit.code !== 0)}>
      <output className="grow">{problem ? t('notRestored') : describeExit(exit)}</output>
      {mayManage && (
        <>
          <RestartButton agent={agent} label={t('restart')} />
          <button className="button" onClick={() => attempt(closeTerminal(agent))}>
            {t('close')}
          </button>
        </>
      )}
    </footer>
  );
}

function InboxButton({ agent, label }: { agent: number; label: string }): ReactNode {
  return (
    <button className="button" onClick={() => showDetails(agent, 'inbox')}>
      {label}
    </button>
  );
}

function NoTerminal({ agent }: { agent: AgentSummary }): ReactNode {
  const mayManage = useMayManage();
  return (
    <section className="pane">
      <Empty icon={SquareTerminal} title={t('noTerminal', { name: agent.name })} hint={t('noTerminalHint')}>
        <div className="row">
          {mayManage && <RestartButton agent={agent.instance_id} label={t('startAgain')} />}
          <InboxButton agent={agent.instance_id} label={t('openInbox')} />
        </div>
      </Empty>
    </section>
  );
}

function Bridged({ agent }: { agent: AgentSummary }): ReactNode {
  const mayManage = useMayManage();
  return (
    <section className="pane">
      <Empty
        icon={Container}
        title={t('bridged', { name: agent.name })}
        hint={t(agent.state === 'stale' ? 'staleHint' : 'bridgedHint')}
      >
        <div className="row">
          <InboxButton agent={agent.instance_id} label={t('openInbox')} />
          {mayManage && (
            <button className="button" onClick={() => showView('settings', 'containers')}>
              {t('seeBridge')}
            </button>
          )}
        </div>
      </Empty>
    </section>
  );
}

function Elsewhere({ agent }: { agent: AgentSummary }): ReactNode {
  const isOwn = useHost('GET /api/self', {}).data?.owner === agent.owner;
  return (
    <section className="pane">
      <Empty
        icon={Monitor}
        title={t('elsewhere', { name: agent.address, machine: agent.machine })}
        hint={t(isOwn ? 'ownElsewhereHint' : 'elsewhereHint', { owner: agent.owner })}
      >
        <div className="row">
          <PresenceDot state={agent.state} />
          <PresenceName state={agent.state} />
          <small>{[agent.project, agent.model_name].filter(Boolean).join(' · ')}</small>
        </div>
        <InboxButton agent={agent.instance_id} label={t('ourMail')} />
      </Empty>
    </section>
  );
}
