import { messageOf, SconsoleError } from '#shared/errors.ts';
import type { Party } from '../../hub/identity/party.ts';
import { addAgent, findOwnAgent, updateAgent, type AgentDetails } from '../../hub/identity/registry.ts';
import { agentRights } from '../../hub/identity/tokens.ts';
import type { AgentIdentity, LaunchSpec } from '../../station/launch/prepare.ts';
import type { StartRequest } from '../../station/station.ts';
import type { Parts } from '../parts.ts';

type Details = AgentDetails & { name: string };
type Started = { instance_id: number; name: string };

const terminalToken = 'terminal';

export async function startAgent(
  parts: Parts,
  spec: LaunchSpec,
  details: Details,
  how: Pick<StartRequest, 'opening' | 'restored'> = { opening: 'as-written' },
): Promise<Started> {
  let started: AgentIdentity | undefined;
  // A resume that fails is started a second time, when the agent may have been renamed.
  const current = (): Details =>
    started ? { name: parts.hub.directory.get(started.instanceId).name } : details;
  started = await parts.station.start({
    ...how,
    spec,
    name: details.name,
    known: () => findOwnAgent(parts.hub, current().name)?.id,
    identify: () => identify(parts, current(), spec.profile),
  });
  return { instance_id: started.instanceId, name: started.name };
}

export async function restartAgent(
  parts: Parts,
  { id, name }: Party,
  opening: 'fresh' | 'resume',
): Promise<Started> {
  const spec = parts.station.lastLaunch(id);
  if (!spec) throw new SconsoleError('not_running', `${name} has never been started in this console.`);
  await parts.station.find(id)?.terminal.stop();
  return startAgent(parts, spec, { name }, { opening });
}

export function checkNotRunning(station: Parts['station'], { id, name }: Party): void {
  if (station.running(id))
    throw new SconsoleError('already_running', `${name} is running.`, { remedy: 'Stop it first.' });
}

/** Starts the agents that were running when the host last stopped. One that fails does not hold up the rest. */
export async function restoreAgents(parts: Parts): Promise<void> {
  const { hub, station, settings, logger } = parts;
  const restore = async (agentId: number): Promise<void> => {
    const agent = hub.directory.find(agentId);
    const spec = station.lastLaunch(agentId);
    if (!settings.current['agents.restore'] || !agent || agent.retired || !spec) {
      return station.survivors.drop(agentId);
    }
    try {
      await startAgent(parts, spec, { name: agent.name }, { opening: 'resume', restored: true });
    } catch (error) {
      station.showFailure(agentId, spec, messageOf(error));
      throw error;
    }
  };
  for (const agentId of station.survivors.list()) {
    await restore(agentId).catch((err: unknown) =>
      logger.warn({ err, agentId }, 'An agent was not restored.'),
    );
  }
}

/** Finds or adds the agent, and gives it a token that ends its previous terminal's. */
async function identify({ hub, url }: Parts, details: Details, profile: string): Promise<AgentIdentity> {
  const known = findOwnAgent(hub, details.name);
  const agent = known?.machine.local
    ? await updateAgent(hub, known, { ...details, name: known.name })
    : await addAgent(hub, { ...details, model: details.model ?? profile });
  const token = await hub.store.write(async (change) => {
    await hub.tokens.revoke(change, ({ partyId, label }) => partyId === agent.id && label === terminalToken);
    return hub.tokens.issue(change, agent.id, terminalToken, agentRights);
  });
  return {
    instanceId: agent.id,
    name: agent.name,
    address: agent.address,
    project: agent.project,
    server: url(),
    token,
  };
}
