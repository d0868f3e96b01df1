import type { Peer, Presence } from '#shared/contracts/agents.ts';
import { doorbellReasons, type DoorbellReason } from '#shared/doorbell-reasons.ts';
import type { Party } from '../hub/identity/party.ts';
import type { Station } from '../station/station.ts';
import type { Team } from '../team/team.ts';

/** In ms. Longer than a long poll, so that an agent in `sconsole wait` never shows as offline. */
const externalLasts = 120_000;

/** Joins what the hub knows of an agent with what the station sees of it. */
export class Presences {
  readonly #station: Station;
  readonly #team: Team;
  readonly #appeared: () => void;
  readonly #lastHeard = new Map<number, number>();

  constructor(station: Station, team: Team, appeared: () => void) {
    this.#station = station;
    this.#team = team;
    this.#appeared = appeared;
  }

  /** Any request with an agent's token shows that it is running somewhere. */
  heardFrom(agentId: number): void {
    if (!this.#heardLately(agentId)) this.#appeared();
    this.#lastHeard.set(agentId, performance.now());
  }

  #stateOf(agent: Party): Presence {
    return this.#station.find(agent.id)?.presence ?? (this.#heardLately(agent.id) ? 'external' : 'offline');
  }

  /** Why an agent cannot be rung until someone acts, or undefined if it can. */
  unringable(agent: Party): DoorbellReason | undefined {
    const running = this.#station.running(agent.id);
    if (!running) return this.#station.find(agent.id) ? 'absent' : 'no-terminal';
    const off = this.#station.switches.switchedOff(agent.id, running.launch.profile);
    return off ?? (running.bell.paused ? 'loop-guard' : undefined);
  }

  /** What a sender should know of its recipient's doorbell. */
  reach(recipient: Party): { ringable: boolean; note?: string } {
    if (!recipient.machine.local) return this.#reachElsewhere(recipient);
    if (recipient.kind !== 'agent')
      return { ringable: false, note: `${recipient.address} reads mail in the console.` };
    const reason = this.unringable(recipient);
    if (!reason) return { ringable: true };
    return {
      ringable: false,
      note: `${doorbellReasons[reason]} The mail waits until ${recipient.address} checks its inbox.`,
    };
  }

  describe(agent: Party): Peer {
    return {
      instance_id: agent.id,
      name: agent.name,
      address: agent.address,
      model_name: agent.modelName,
      registered_at: new Date(agent.registeredAt).toISOString(),
      ...(agent.machine.local
        ? { state: this.#stateOf(agent), ringable: !this.unringable(agent) }
        : this.#team.presenceOf(agent)),
      project: agent.project,
      owner: agent.machine.owner.name,
      machine: agent.machine.name,
      coordinator: agent.machine.coordinatorId === agent.id,
    };
  }

  #reachElsewhere(recipient: Party): { ringable: boolean; note?: string } {
    const { ringable } = this.#team.presenceOf(recipient);
    const unrung =
      !ringable &&
      recipient.kind === 'agent' &&
      'It cannot be rung now, so the mail waits until it checks its inbox.';
    const note = this.#team.delayFor(recipient) ?? unrung;
    return note ? { ringable, note } : { ringable };
  }

  #heardLately(agentId: number): boolean {
    return performance.now() - (this.#lastHeard.get(agentId) ?? -Infinity) < externalLasts;
  }
}
