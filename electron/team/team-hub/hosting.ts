import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { OpenTeamOptions } from '#shared/contracts/team.ts';
import { messageOf, SconsoleError } from '#shared/errors.ts';
import type { Settings } from '#shared/settings.ts';
import { ensureCertificate, fingerprintOf } from '../../storage/certificate.ts';
import type { Target } from '../link/dial.ts';
import { SavedFile } from '../saved-file.ts';
import { freeUnused, openShelf } from './files/shelf.ts';
import {
  advertisedAddresses,
  hostingPlan,
  ownAddress,
  revisePlan,
  type HostingPlan,
} from './hosting-plan.ts';
import { listen, type Listener } from './listener.ts';
import { sweep } from './online.ts';
import { openTeamDatabase } from './open-database.ts';
import { write, type TeamHub } from './team-hub.ts';
import { Wakeups } from './wakeups.ts';

/** In ms. Adds to the time after which a silent machine shows as offline. */
const sweepEvery = 10_000;

interface Running {
  hub: TeamHub;
  plan: HostingPlan;
  listener: Listener;
  sweeper: NodeJS.Timeout;
}

/** Runs the team hub on this host. */
export class Hosting {
  readonly #folder: string;
  readonly #settings: () => Settings;
  readonly #logger: Logger;
  readonly #saved: SavedFile<HostingPlan>;
  #running: Running | undefined;

  constructor(folder: string, settings: () => Settings, logger: Logger) {
    this.#folder = folder;
    this.#settings = settings;
    this.#logger = logger;
    this.#saved = new SavedFile(join(folder, 'hub.json'), hostingPlan);
  }

  get hub(): TeamHub | undefined {
    return this.#running?.hub;
  }

  /** Listens anew, and tells how this host reaches the listener. If that fails, an earlier one goes on. */
  async open(options: OpenTeamOptions): Promise<{ hub: TeamHub; target: Target }> {
    const plan = revisePlan(this.#saved.read(), options);
    const earlier = this.#running?.plan;
    await this.close();
    try {
      return await this.#run(plan);
    } catch (error) {
      if (earlier) await this.#run(earlier);
      if (error instanceof SconsoleError) throw error;
      throw new SconsoleError('unavailable', `The team hub cannot start: ${messageOf(error)}`, {
        remedy: '',
      });
    }
  }

  async close(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    if (!running) return;
    clearInterval(running.sweeper);
    await running.listener.close();
    await running.hub.db.destroy();
  }

  async #run(wanted: HostingPlan): Promise<{ hub: TeamHub; target: Target }> {
    const plan = { ...wanted };
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const { cert, key } = plan.certificate ?? (await ensureCertificate(this.#folder));
    const hub: TeamHub = {
      shelf: await openShelf(join(this.#folder, 'files')),
      db: await openTeamDatabase(join(this.#folder, 'team.db')),
      wakeups: new Wakeups(),
      settings: this.#settings,
      addresses: () => advertisedAddresses(plan),
    };
    let listener: Listener | undefined;
    try {
      listener = await listen(hub, { ...plan, cert, key }, this.#logger);
      plan.port = listener.port;
      this.#saved.write(plan);
    } catch (error) {
      await listener?.close();
      await hub.db.destroy();
      throw error;
    }
    const sweeper = setInterval(() => {
      write(hub, async (change) => {
        await sweep(change, Date.now());
        await freeUnused(change.db, hub.shelf, Date.now());
      }).catch((error: unknown) => this.#logger.error({ err: error }, 'The team hub’s sweep failed.'));
    }, sweepEvery);
    this.#running = { hub, plan, listener, sweeper };
    return { hub, target: { addresses: [ownAddress(plan)], fingerprint: fingerprintOf(cert) } };
  }
}
