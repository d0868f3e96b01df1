import type { AttentionItem } from '#shared/contracts/host.ts';
import type { Party } from '../hub/identity/party.ts';
import { waitingForDispatch } from '../hub/mail/bells.ts';
import { countUnread } from '../hub/mail/inbox.ts';
import type { Parts } from './parts.ts';

/** All that needs the human, oldest first. */
export async function listAttention(parts: Parts): Promise<AttentionItem[]> {
  const items = [...terminalItems(parts), ...(await mailItems(parts))];
  return items.sort((a, b) => a.since.localeCompare(b.since));
}

function terminalItems({ station, hub }: Parts): AttentionItem[] {
  return station.terminals().flatMap(({ agentId, bell, running, presence, endedAt }) => {
    const agent = hub.directory.get(agentId);
    if (running) return [...bell.alarms].map(([kind, since]) => item(kind, agent, since));
    return presence === 'crashed' && endedAt ? item('crashed', agent, endedAt.getTime()) : [];
  });
}

async function mailItems({ hub, station, settings }: Parts): Promise<AttentionItem[]> {
  const { directory } = hub;
  const unread = await countUnread(hub);
  const overdue = Date.now() - settings.current['doorbell.alarmSeconds'] * 1000;
  const items: AttentionItem[] = [];

  for (const [id, { since }] of unread) {
    const party = directory.get(id);
    if (party.id === directory.human.id) items.push(item('mail-for-you', party, since));
    const hasBell = station.running(id)?.launch.profile.rings ?? false;
    const unattended = party.kind === 'agent' && party.machine.local && !party.retired && !hasBell;
    if (unattended && since < overdue) items.push(item('unattended-mail', party, since));
  }

  const { coordinatorId } = directory.machine;
  if (coordinatorId !== null && !station.running(coordinatorId)) {
    const coordinator = directory.get(coordinatorId);
    const times = (await waitingForDispatch(hub, coordinator)).flatMap(
      ({ instance_id }) => unread.get(instance_id)?.since ?? [],
    );
    if (times.length > 0) items.push(item('coordinator-down', coordinator, Math.min(...times)));
  }
  return items;
}

function item(kind: AttentionItem['kind'], party: Party, since: number): AttentionItem {
  return {
    id: `${kind}:${party.id}:${since}`,
    kind,
    instance_id: party.id,
    agent: party.name,
    since: new Date(since).toISOString(),
  };
}
