import type { WebSocket } from 'ws';
import { viewerFrame, type terminalRoutes, type ViewerFrame } from '#shared/contracts/terminals.ts';
import { SconsoleError } from '#shared/errors.ts';
import type { Party } from '../../hub/identity/party.ts';
import { addAgent, findOwnAgent, updateAgent, type AgentDetails } from '../../hub/identity/registry.ts';
import { resolveLocalAgent } from '../../hub/identity/resolve.ts';
import { agentRights } from '../../hub/identity/tokens.ts';
import type { AgentTerminal } from '../../station/agent-terminal.ts';
import type { AgentIdentity, LaunchSpec } from '../../station/launch/prepare.ts';
import { Viewer } from '../../station/terminal/viewer.ts';
import { sendOrDrop } from '../http/connections.ts';
import type { Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

const terminalToken = 'terminal';

export function terminalHandlers(parts: Parts): Handlers<typeof terminalRoutes> {
  const { hub, station } = parts;

  function terminalOf(ref: number | string): { agent: Party; found: AgentTerminal } {
    const agent = resolveLocalAgent(hub.directory, ref);
    const found = station.find(agent.id);
    if (!found) throw new SconsoleError('not_running', `${agent.name} has no terminal.`);
    return { agent, found };
  }

  async function start(
    spec: LaunchSpec,
    details: AgentDetails & { name: string },
  ): Promise<{ instance_id: number; name: string }> {
    const { instanceId, name } = await station.start(spec, () => identify(parts, details, spec.profile));
    return { instance_id: instanceId, name };
  }

  return {
    'GET /api/profiles': () => station.launcher.profiles(),
    'GET /api/terminals': () => station.terminals().map(({ summary }) => summary),
    'POST /api/terminals': ({ name, project, model, ...spec }) => start(spec, { name, project, model }),
    'POST /api/terminals/:agent/restart': async (input) => {
      const { id, name } = resolveLocalAgent(hub.directory, input.agent);
      const spec = station.lastLaunch(id);
      if (!spec) throw new SconsoleError('not_running', `${name} has never been started in this console.`);
      await station.find(id)?.terminal.stop();
      return start(spec, { name });
    },
    'POST /api/terminals/:agent/stop': async (input) => {
      const { agent, found } = terminalOf(input.agent);
      await found.terminal.stop();
      return { instance_id: agent.id, name: agent.name };
    },
    'DELETE /api/terminals/:agent': async ({ agent }) => {
      await station.close(resolveLocalAgent(hub.directory, agent).id);
      return {};
    },
    'GET /api/terminals/:agent/screen': async ({ agent }) => {
      const { found } = terminalOf(agent);
      const { mirror } = found.terminal;
      await mirror.flushed();
      return { state: found.evidence().state, text: mirror.text(), exit: found.terminal.exit };
    },
    'POST /api/terminals/:agent/input': (input) => {
      const { agent, found } = terminalOf(input.agent);
      if (!found.running) throw new SconsoleError('not_running', `${agent.name} has exited.`);
      found.bell.key(input.data);
      return {};
    },
    'GET /api/worktrees': () => [],
    'POST /api/worktrees/:agent/remove': ({ agent }) => {
      throw new SconsoleError('not_found', `${agent} has no worktree.`);
    },
    'GET /api/terminals/:agent/stream': ({ agent }, { caller }, socket) =>
      // A phone would squeeze the terminal for the desktop too, and make the agent redraw.
      stream(terminalOf(agent).found, socket, { mayResize: caller.rights.includes('console') }),
  };
}

/** Finds or adds the agent, and gives it a token that ends its previous terminal's. */
async function identify(
  { hub, station, url }: Parts,
  details: AgentDetails & { name: string },
  profile: string,
): Promise<AgentIdentity> {
  const known = findOwnAgent(hub, details.name);
  if (known && station.running(known.id))
    throw new SconsoleError('already_running', `${known.name} is already running.`);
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

function stream(
  { terminal, bell }: AgentTerminal,
  socket: WebSocket,
  { mayResize }: { mayResize: boolean },
): void {
  const viewer = new Viewer(terminal, {
    sendFrame: (frame) => sendOrDrop(socket, JSON.stringify(frame)),
    sendOutput: (bytes) => sendOrDrop(socket, bytes),
    close: () => socket.close(1000),
  });
  socket.on('message', (data: Buffer) => {
    const frame = decodeFrame(data);
    if (!frame) socket.close(4400, 'invalid_request');
    else if (socket.readyState !== socket.OPEN) return;
    else if (frame.type === 'input') bell.key(frame.data);
    else if (frame.type === 'composing') bell.composing(viewer, frame.active);
    else if (frame.type === 'ack') viewer.painted(frame.bytes);
    else if (mayResize) terminal.resize({ cols: frame.cols, rows: frame.rows });
  });
  socket.on('close', () => {
    bell.composing(viewer, false);
    viewer.dispose();
  });
}

function decodeFrame(data: Buffer): ViewerFrame | undefined {
  try {
    return viewerFrame.parse(JSON.parse(data.toString()));
  } catch {
    return undefined;
  }
}
