import './doorbell.css';
import { Bell } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAgents } from '../agents/roster.ts';
import { useHost, useHostPages } from '../connection/queries.ts';
import { useMayManage } from '../connection/rights.ts';
import { Choice } from '../controls/fields.tsx';
import { PagedList } from '../controls/paged-list.tsx';
import { Empty, Loaded } from '../controls/states.tsx';
import { DecisionDetail } from './decision-detail.tsx';
import { DecisionRow } from './decision-row.tsx';
import { Switches } from './switches.tsx';
import { t } from './text.ts';
import { useTimeline } from './timeline-state.ts';

export function DoorbellView(): ReactNode {
  const mayManage = useMayManage();
  return (
    <>
      <header className="bar">
        <h2>{t('title')}</h2>
      </header>
      <Loaded query={useHost('GET /api/doorbell', {})}>
        {(status) => (
          <>
            {mayManage && <Switches status={status} />}
            <Timeline />
          </>
        )}
      </Loaded>
    </>
  );
}

function Timeline(): ReactNode {
  const { agent: wanted, outcome, opened: asked } = useTimeline();
  const opened = useMayManage() ? asked : undefined;
  const agents = useAgents().filter(({ local }) => local);
  const agent = agents.find((candidate) => candidate.instance_id === wanted)?.instance_id;
  const query = useHostPages('GET /api/doorbell/log', { agent, decision: outcome }, (page) => page.decisions);
  const empty = (
    <Empty icon={Bell} title={t(agent || outcome ? 'noMatches' : 'empty')} hint={t('emptyHint')} />
  );
  return (
    <div className="timeline" data-opened={opened !== undefined}>
      <div className="fill">
        <div className="bar timeline-filters">
          <Choice
            label={t('agent')}
            value={String(agent ?? '')}
            options={[
              ['', t('allAgents')],
              ...agents.map(({ instance_id, name }) => [String(instance_id), name] as const),
            ]}
            onChange={(id) => useTimeline.setState({ agent: id ? Number(id) : undefined })}
          />
          <Choice<'' | 'ring' | 'hold'>
            label={t('outcome')}
            value={outcome ?? ''}
            options={[
              ['', t('allOutcomes')],
              ['ring', t('rings')],
              ['hold', t('holds')],
            ]}
            onChange={(chosen) => useTimeline.setState({ outcome: chosen || undefined })}
          />
        </div>
        <PagedList label={t('decisions')} query={query} rowHeight={58} empty={empty}>
          {(decision) => (
            <DecisionRow
              decision={decision}
              opened={decision.id === opened}
              onOpen={() => useTimeline.setState({ opened: decision.id })}
            />
          )}
        </PagedList>
      </div>
      {opened !== undefined && (
        <DecisionDetail
          key={opened}
          id={opened}
          onClose={() => useTimeline.setState({ opened: undefined })}
        />
      )}
    </div>
  );
}
