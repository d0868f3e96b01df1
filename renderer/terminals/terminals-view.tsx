import './terminals.css';
import { Columns2, Plus } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { useEffect, type CSSProperties, type ReactNode } from 'react';
import type { AgentSummary } from '#shared/contracts/agents.ts';
import { PresenceDot, UnreadCount } from '../agents/marks.tsx';
import { groupAgents } from '../agents/roster.ts';
import { useHost } from '../connection/queries.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { Loaded } from '../controls/states.tsx';
import { chooseAgent, navigate, openNewAgent, showAgent, useNavigation } from '../layout/navigation.ts';
import { CoordinatorOffer } from '../new-agent/coordinator-offer.tsx';
import { Welcome } from '../new-agent/welcome.tsx';
import { TerminalPane } from './terminal-pane.tsx';
import { t } from './text.ts';

/** Panes on show at once. More would leave each too small for an agent's prompt box. */
const panesAtOnce = 6;

export function TerminalsView(): ReactNode {
  const agentsQuery = useHost('GET /api/agents', {});
  const terminalsQuery = useHost('GET /api/terminals', {});
  const watchedId = useNavigation((navigation) => navigation.watched);
  return (
    <Loaded query={agentsQuery}>
      {(agents) => (
        <Loaded query={terminalsQuery}>
          {(terminals) => {
            const open = new Set([watchedId, ...terminals.map((terminal) => terminal.instance_id)]);
            const tabs = groupAgents(agents)
              .flatMap(([, members]) => members)
              .filter((agent) => open.has(agent.instance_id));
            const watched = tabs.find((agent) => agent.instance_id === watchedId) ?? tabs[0];
            return watched ? <Panes tabs={tabs} watched={watched} /> : <Welcome />;
          }}
        </Loaded>
      )}
    </Loaded>
  );
}

function Panes({ tabs, watched }: { tabs: AgentSummary[]; watched: AgentSummary }): ReactNode {
  const sideBySide = useNavigation((navigation) => navigation.sideBySide);
  const pinned = useNavigation((navigation) => navigation.watched !== null);
  const first = Math.floor(tabs.indexOf(watched) / panesAtOnce) * panesAtOnce;
  const shown = sideBySide ? tabs.slice(first, first + panesAtOnce) : [watched];
  const watchedId = watched.instance_id;
  const value = String(watchedId);
  // Pins a terminal that shows by default, or an agent started elsewhere could take its place mid-sentence.
  useEffect(() => {
    if (!pinned) navigate(({ chosen }) => ({ watched: watchedId, chosen: chosen ?? watchedId }));
  }, [pinned, watchedId]);
  return (
    <Tabs.Root className="fill" value={value} onValueChange={(id) => chooseAgent(Number(id))}>
      <div className="bar terminal-bar">
        <Tabs.List className="terminal-tabs" aria-label={t('tabs')}>
          {tabs.map((agent) => (
            <Tabs.Trigger
              key={agent.instance_id}
              value={String(agent.instance_id)}
              onClick={() => showAgent(agent.instance_id)}
            >
              <PresenceDot state={agent.state} />
              <span className="clip">{agent.name}</span>
              <UnreadCount count={agent.unread} />
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <IconButton icon={Plus} label={t('addTerminal')} onClick={openNewAgent} />
        <span className="grow" />
        <IconButton
          icon={Columns2}
          label={t('sideBySide')}
          aria-pressed={sideBySide}
          onClick={() => navigate({ sideBySide: !sideBySide })}
        />
      </div>
      <CoordinatorOffer />
      <Tabs.Content
        value={value}
        className="panes"
        tabIndex={-1}
        style={{ '--columns': Math.min(shown.length, 2) } as CSSProperties}
      >
        {shown.map((agent) => (
          <TerminalPane key={agent.instance_id} agent={agent} watched={agent === watched} />
        ))}
      </Tabs.Content>
    </Tabs.Root>
  );
}
