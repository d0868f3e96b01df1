import { Bell } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Mailbox } from '../agents/roster.ts';
import { useHostPages } from '../connection/queries.ts';
import { PagedList } from '../controls/paged-list.tsx';
import { Empty } from '../controls/states.tsx';
import { DecisionRow } from './decision-row.tsx';
import { t } from './text.ts';
import { showDecisions } from './timeline-state.ts';

export function AgentRings({ mailbox }: { mailbox: Mailbox }): ReactNode {
  const query = useHostPages('GET /api/doorbell/log', { agent: mailbox.id }, (page) => page.decisions);
  return (
    <PagedList
      label={t('decisionsFor', { name: mailbox.name })}
      query={query}
      rowHeight={58}
      empty={<Empty icon={Bell} title={t('empty')} hint={t('emptyHint')} />}
    >
      {(decision) => (
        <DecisionRow decision={decision} onOpen={() => showDecisions(mailbox.id, decision.id)} />
      )}
    </PagedList>
  );
}
