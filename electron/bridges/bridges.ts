import type { Logger } from 'pino';
import type { Presence } from '#shared/contracts/agents.ts';
import type { Hub } from '../hub/hub.ts';
import type { Party } from '../hub/identity/party.ts';
import type { Send } from '../hub/mail/send.ts';

export interface BridgesOptions {
  home: string;
  hub: Hub;
  send: Send;
  logger: Logger;
  /** Where scripts in containers can reach this host. */
  serverUrls(): string[];
  /** A bridge, a bad file or a bridged agent's presence changed. */
  changed(): void;
}

/** The folders that this host bridges. */
export class Bridges {
  constructor(_options: BridgesOptions) {}

  async start(): Promise<void> {}

  /** Of an agent that came in through a bridge. */
  presenceOf(_agent: Party): Presence {
    return 'offline';
  }

  /** For each bridge that needs the human, the Unix ms since which it has. */
  troubles(): number[] {
    return [];
  }

  async close(): Promise<void> {}
}
