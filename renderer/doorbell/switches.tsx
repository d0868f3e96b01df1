import type { ReactNode } from 'react';
import type { DoorbellStatus } from '#shared/contracts/doorbell.ts';
import { useAgents } from '../agents/roster.ts';
import { call } from '../connection/call.ts';
import { attempt } from '../controls/failures.tsx';
import { Choice, Toggle } from '../controls/fields.tsx';
import { formatTime } from '../language/time.tsx';
import { t } from './text.ts';

const unattendedHours = [1, 2, 4, 8, 12, 24, 72];

function Switch({ title, hint, children }: { title: string; hint: string; children: ReactNode }): ReactNode {
  return (
    <div className="bell-switch">
      <h3>{title}</h3>
      <div className="row">{children}</div>
      <small>{hint}</small>
    </div>
  );
}

export function Switches({ status }: { status: DoorbellStatus }): ReactNode {
  const agents = useAgents().filter((agent) => agent.local);
  const until = status.unattended_until;
  const paused = status.agents.filter((bell) => bell.paused).length;
  return (
    <div className="bell-switches">
      <Switch title={t('machine')} hint={t('machineHint')}>
        <Toggle
          label={t('machine')}
          checked={status.enabled}
          onChange={(enabled) => attempt(call('POST /api/doorbell/switch', { enabled }))}
        />
        {t(status.enabled ? 'on' : 'off')}
        {paused > 0 && (
          <button className="button small" onClick={() => attempt(call('POST /api/doorbell/resume', {}))}>
            {t('resumeAll', { n: paused })}
          </button>
        )}
      </Switch>
      <Switch title={t('coordinator')} hint={t(status.coordinator ? 'coordinatorHint' : 'noCoordinatorHint')}>
        <Choice
          label={t('coordinator')}
          value={String(status.coordinator ?? '')}
          options={[
            ['', t('none')],
            ...agents.map((agent) => [String(agent.instance_id), agent.name] as const),
          ]}
          onChange={(id) =>
            attempt(call('POST /api/doorbell/coordinator', { agent: id ? Number(id) : null }))
          }
        />
      </Switch>
      <Switch title={t('unattended')} hint={t('unattendedHint')}>
        <Choice
          label={t('unattended')}
          value={until ? 'until' : '0'}
          options={[
            ...(until ? [['until', t('until', { time: formatTime(until) })] as const] : []),
            ['0', t('off')],
            ...unattendedHours.map((n) => [String(n), t('forHours', { n })] as const),
          ]}
          onChange={(hours) => attempt(call('POST /api/doorbell/unattended', { hours: Number(hours) }))}
        />
      </Switch>
    </div>
  );
}
