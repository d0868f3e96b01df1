import type { ReactNode } from 'react';
import { useBell } from '../agents/roster.ts';
import { useHost } from '../connection/queries.ts';
import { Time } from '../language/time.tsx';
import { OutcomeTag } from './decision-row.tsx';
import { reasonText } from './reasons.ts';
import { t } from './text.ts';
import { showDecisions } from './timeline-state.ts';

/** A terminal's status line: the latest decision, or the present reason until there is one. */
export function LastRing({ agentId }: { agentId: number }): ReactNode {
  const latest = useHost('GET /api/doorbell/log', { agent: agentId, limit: 1 }).data?.decisions[0];
  const code = useBell(agentId)?.code;
  const reason = latest?.code ?? code;
  return (
    <button
      className="row last-ring"
      title={t('seeDecision')}
      onClick={() => showDecisions(agentId, latest?.id)}
    >
      {latest && <OutcomeTag decision={latest} />}
      <span className="grow clip">{reason && reasonText(reason)}</span>
      {latest && <Time at={latest.last_time} withSeconds />}
    </button>
  );
}
