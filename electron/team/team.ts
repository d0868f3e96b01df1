import type { Logger } from 'pino';
import type { Presence } from '#shared/contracts/agents.ts';
import type { Digest, TeamMachine } from '#shared/contracts/parcels.ts';
import type { Hub } from '../hub/hub.ts';
import type { Party } from '../hub/identity/party.ts';

export interface AgentPresence {
  state: Presence;
  ringable: boolean;
}

export interface TeamOptions {
  home: string;
  hub: Hub;
  logger: Logger;
  /** Of an agent on this machine. */
  presenceOf(agent: Party): AgentPresence;
  /** What needs the human on this machine. */
  digest(): Promise<Digest>;
  /** The link, the team's machines, a presence or a digest changed. */
  changed(): void;
}

/** This host's part in a team: its link, and the team hub if it runs here. */
export class Team {
  constructor(_options: TeamOptions) {}

  /** Resumes the team hub and the link. A team that is away does not hold up or fail the start. */
  async start(): Promise<void> {}

  /** Call when a local presence or the digest may have changed. */
  localChanged(): void {}

  /** Of an agent on another machine. */
  presenceOf(_agent: Party): AgentPresence {
    return { state: 'offline', ringable: false };
  }

  /** Why mail to another machine has to wait, if it does. */
  delayFor(_recipient: Party): string | undefined {
    return undefined;
  }

  /** Of the same owner's other machines. */
  digests(): { machine: TeamMachine; digest: Digest }[] {
    return [];
  }

  /** Unix ms since which the link has needed the human: refused, or down for long with mail queued. */
  troubleSince(): number | undefined {
    return undefined;
  }

  async close(): Promise<void> {}
}
