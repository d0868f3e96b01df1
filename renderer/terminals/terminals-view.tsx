import './terminals.css';
import { ChevronLeft, ChevronRight, Columns2, Plus, SquareTerminal } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { useEffect, useState, type CSSProperties, type ReactNode } from 'react';
import type { AgentSummary } from '#shared/contracts/agents.ts';
import { PresenceDot, UnreadCount } from '../agents/marks.tsx';
import { groupAgents } from '../agents/roster.ts';
import { useHost } from '../connection/queries.ts';
import { useMayManage } from '../connection/rights.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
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
  const nothing = useMayManage() ? (
    <Welcome />
  ) : (
    <Empty icon={SquareTerminal} title={t('none')} hint={t('noneHint')} />
  );
  return (
    <Loaded query={agentsQuery}>
      {(agents) => (
        <Loaded query={terminalsQuery}>
          {(terminals) => {
            const open = new Set([watchedId, ...terminals.map((terminal) => terminal.instance_id)]);
            const tabs = groupAgents(agents)
              .flatMap(([, members]) => members)
              .filter((agent) => open.has(agent.instance_id));
            return isFilled(tabs) ? <Panes tabs={tabs} /> : nothing;
          }}
        </Loaded>
      )}
    </Loaded>
  );
}

type OpenTabs = [AgentSummary, ...AgentSummary[]];

function isFilled(tabs: AgentSummary[]): tabs is OpenTabs {
  return tabs.length > 0;
}

/** Until the user picks a tab, the one on show stays, or a new agent could take its place mid-sentence. */
function useWatched(tabs: OpenTabs): AgentSummary {
  const pickedId = useNavigation((navigation) => navigation.watched);
  const [shownId, setShownId] = useState(pickedId);
  const withId = (id: number | null): AgentSummary | undefined => tabs.find((tab) => tab.instance_id === id);
  const watched = withId(pickedId) ?? withId(shownId) ?? tabs[0];
  if (watched.instance_id !== shownId) setShownId(watched.instance_id);
  useEffect(() => {
    if (pickedId === null) navigate({ chosen: shownId });
  }, [pickedId, shownId]);
  return watched;
}

function Panes({ tabs }: { tabs: OpenTabs }): ReactNode {
  const mayManage = useMayManage();
  const watched = useWatched(tabs);
  const sideBySide = useNavigation((navigation) => navigation.sideBySide);
  const first = Math.floor(tabs.indexOf(watched) / panesAtOnce) * panesAtOnce;
  const shown = sideBySide ? tabs.slice(first, first + panesAtOnce) : [watched];
  const value = String(watched.instance_id);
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
              <span className="clip">{agent.local ? agent.name : agent.address}</span>
              {agent.local && <UnreadCount count={agent.unread} />}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {mayManage && <IconButton icon={Plus} label={t('addTerminal')} onClick={openNewAgent} />}
        <span className="grow" />
        {sideBySide && tabs.length > panesAtOnce && <Pager tabs={tabs} first={first} />}
        <IconButton
          icon={Columns2}
          label={t('sideBySide')}
          aria-pressed={sideBySide}
          onClick={() => navigate({ sideBySide: !sideBySide })}
        />
      </div>
      {mayManage && <CoordinatorOffer />}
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

function Pager({ tabs, first }: { tabs: OpenTabs; first: number }): ReactNode {
  const [previous, next] = [tabs[first - panesAtOnce], tabs[first + panesAtOnce]];
  const last = Math.min(first + panesAtOnce, tabs.length);
  return (
    <>
      <IconButton
        icon={ChevronLeft}
        label={t('previous')}
        disabled={!previous}
        onClick={() => previous && chooseAgent(previous.instance_id)}
      />
      <small className="pane-range">{t('range', { first: first + 1, last, total: tabs.length })}</small>
      <IconButton
        icon={ChevronRight}
        label={t('next')}
        disabled={!next}
        onClick={() => next && chooseAgent(next.instance_id)}
      />
    </>
  );
}
