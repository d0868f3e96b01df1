import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { messageOf, SconsoleError } from '#shared/errors.ts';
import type { Settings } from '#shared/settings.ts';
import { AgentTerminal } from './agent-terminal.ts';
import { DecisionLog } from './doorbell/decision-log.ts';
import { Switches } from './doorbell/switches.ts';
import { Launcher } from './launch/launcher.ts';
import type { AgentIdentity, LaunchSpec } from './launch/prepare.ts';
import { Memos } from './memos.ts';
import { openStationDatabase } from './station-database.ts';
import { colorsOf } from './terminal/colors.ts';
import { Terminal, type TerminalOptions } from './terminal/terminal.ts';

export interface StationOptions {
  home: string;
  dist: string;
  settings(): Settings;
}

interface StationEvents {
  started: [agentId: number];
  /** A terminal, its state, its doorbell's reason or an alarm changed. */
  changed: [];
  logged: [];
  rung: [agentId: number, highestWake: number];
  fault: [error: unknown];
}

const defaultSize = { cols: 100, rows: 30 };

export function stationDatabasePath(home: string): string {
  return join(home, 'station.db');
}

/** This machine's terminals and their doorbells. It knows agents by id, and of mail only numbers. */
export class Station extends EventEmitter<StationEvents> {
  readonly launcher: Launcher;
  readonly switches: Switches;
  readonly log: DecisionLog;
  readonly #settings: () => Settings;
  readonly #database: Sqlite.Database;
  readonly #memos: Memos;
  readonly #terminals = new Map<number, AgentTerminal>();
  /** Starts take turns, so that two at once cannot share a mailbox or pass the limit. */
  #lastStart: Promise<unknown> = Promise.resolve();
  #closing = false;

  constructor({ home, dist, settings }: StationOptions) {
    super();
    this.#settings = settings;
    this.#database = openStationDatabase(stationDatabasePath(home));
    this.#memos = new Memos(this.#database);
    this.launcher = new Launcher(home, dist);
    this.switches = new Switches(this.#memos, settings);
    this.log = new DecisionLog(this.#database, () => settings()['doorbell.logEntries']);
  }

  /** Running ones, and exited ones whose last screen is still on show. */
  terminals(): AgentTerminal[] {
    return [...this.#terminals.values()];
  }

  find(agentId: number): AgentTerminal | undefined {
    return this.#terminals.get(agentId);
  }

  running(agentId: number): AgentTerminal | undefined {
    const found = this.find(agentId);
    return found?.running ? found : undefined;
  }

  lastLaunch(agentId: number): LaunchSpec | undefined {
    return this.#memos.get(`launch:${agentId}`);
  }

  /** `identify` runs only once the launch is known to be sound, so that a failed start adds no agent. */
  start(spec: LaunchSpec, identify: () => Promise<AgentIdentity>): Promise<AgentIdentity> {
    const started = this.#lastStart.then(() => this.#start(spec, identify));
    this.#lastStart = started.catch(() => undefined);
    return started;
  }

  /** Stops the agent and drops its last screen. */
  async close(agentId: number): Promise<void> {
    const closing = this.find(agentId);
    if (!closing) return;
    await closing.terminal.stop();
    if (this.find(agentId) !== closing) return;
    this.#terminals.delete(agentId);
    closing.terminal.dispose();
    this.emit('changed');
  }

  /** Drops what was kept for an agent that has been removed. */
  async forget(agentId: number): Promise<void> {
    await this.close(agentId);
    this.#memos.set(`launch:${agentId}`, undefined);
    this.switches.setAgent(agentId, true);
  }

  /** Lets each terminal and its doorbell act on a changed switch or setting. */
  reconsider(): void {
    for (const { bell, terminal } of this.terminals()) {
      terminal.mirror.setColors(colorsOf(this.#settings().theme));
      bell.reconsider();
    }
    this.emit('changed');
  }

  async shutDown(): Promise<void> {
    this.#closing = true;
    await this.#lastStart;
    await Promise.all(this.terminals().map(({ agentId }) => this.close(agentId)));
    this.#database.close();
  }

  async #start(spec: LaunchSpec, identify: () => Promise<AgentIdentity>): Promise<AgentIdentity> {
    if (this.#closing) throw new SconsoleError('unavailable', 'The host is shutting down.');
    const limit = this.#settings()['limits.terminals'];
    if (this.terminals().filter(({ running }) => running).length >= limit) {
      throw new SconsoleError('too_many_terminals', `${limit} terminals are running, which is the limit.`);
    }
    const launch = await this.launcher.check(spec);
    const identity = await identify();
    const agentId = identity.instanceId;
    const equipped = await this.launcher.equip(launch, identity);
    this.#memos.set(`launch:${agentId}`, spec);
    const previous = this.find(agentId)?.terminal;
    await previous?.ended;
    const size =
      spec.size ?? (previous ? { cols: previous.mirror.cols, rows: previous.mirror.rows } : defaultSize);
    const terminal = spawn({
      ...equipped,
      cwd: launch.cwd,
      size,
      scrollback: this.#settings()['terminal.scrollback'],
    });
    terminal.mirror.setColors(colorsOf(this.#settings().theme));
    const started = new AgentTerminal({
      agentId,
      launch,
      terminal,
      log: this.log,
      policy: () => this.switches.policy(agentId, launch.profile),
      rung: (highest) => this.emit('rung', agentId, highest),
      changed: () => this.emit('changed'),
      logged: () => this.emit('logged'),
      crashed: (error) => this.emit('fault', error),
    });
    this.#terminals.set(agentId, started);
    previous?.dispose();
    this.emit('started', agentId);
    this.emit('changed');
    return identity;
  }
}

function spawn(options: TerminalOptions): Terminal {
  try {
    return new Terminal(options);
  } catch (error) {
    throw new SconsoleError('launch_failed', `${options.program} could not be started: ${messageOf(error)}`);
  }
}
