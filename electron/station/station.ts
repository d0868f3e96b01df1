import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import type { Exit, TerminalSize } from '#shared/contracts/terminals.ts';
import { messageOf, SconsoleError } from '#shared/errors.ts';
import type { Settings } from '#shared/settings.ts';
import { Turns } from '#shared/turns.ts';
import type { Opening } from './adapters/conversation.ts';
import { AgentTerminal, type Origin } from './agent-terminal.ts';
import { DecisionLog } from './doorbell/decision-log.ts';
import { Switches } from './doorbell/switches.ts';
import { Launcher } from './launch/launcher.ts';
import type { AgentIdentity, Launch, LaunchSpec } from './launch/prepare.ts';
import { failureNotice, wasToldToEnd } from './launch/survival.ts';
import { Memos } from './memos.ts';
import { Survivors } from './survivors.ts';
import { openStationDatabase } from './station-database.ts';
import { colorsOf } from './terminal/colors.ts';
import { Terminal, type TerminalOptions } from './terminal/terminal.ts';
import { isWithin, Worktrees } from './worktrees/worktrees.ts';

export interface StationOptions {
  home: string;
  dist: string;
  settings(): Settings;
}

export interface StartRequest {
  spec: LaunchSpec;
  name: string;
  /** The agent's id, if it exists already. It is asked when the start has its turn. */
  known(): number | undefined;
  /** Runs only once the launch is known to be sound, so that a failed start adds no agent. */
  identify(): Promise<AgentIdentity>;
  opening: Opening;
  restored?: true;
}

type Program = Pick<TerminalOptions, 'program' | 'args' | 'env' | 'cwd'>;

interface StationEvents {
  started: [agentId: number];
  /** A terminal, its state, its doorbell's reason or an alarm changed. */
  changed: [];
  logged: [];
  rung: [agentId: number, highestWake: number];
  fault: [error: unknown];
}

const defaultSize = { cols: 100, rows: 30 };

/** In ms. A script that restarts the host starts its agents within this; later, a restored agent may be at work. */
const replaceableFor = 120_000;
/** In ms. A CLI that cannot resume gives up as it starts, which has taken a minute on a loaded machine. */
const resumeFailsWithin = 90_000;
const lostNote =
  '\x1b[2mSconsole: the last conversation could not be resumed, so this is a new one.\x1b[0m\r\n';

/** This machine's terminals and their doorbells. It knows agents by id, and of mail only numbers. */
export class Station extends EventEmitter<StationEvents> {
  readonly launcher: Launcher;
  readonly switches: Switches;
  readonly log: DecisionLog;
  readonly worktrees: Worktrees;
  readonly survivors: Survivors;
  readonly #settings: () => Settings;
  readonly #database: Sqlite.Database;
  readonly #memos: Memos;
  readonly #terminals = new Map<number, AgentTerminal>();
  /** Starts take turns, so that two at once cannot share a mailbox or pass the limit. */
  readonly #turns = new Turns();
  #closing = false;

  constructor({ home, dist, settings }: StationOptions) {
    super();
    this.#settings = settings;
    this.#database = openStationDatabase(join(home, 'station.db'));
    this.#memos = new Memos(this.#database);
    this.launcher = new Launcher(home, dist);
    this.switches = new Switches(this.#memos, settings);
    this.log = new DecisionLog(this.#database, () => settings()['doorbell.logEntries']);
    this.survivors = new Survivors(this.#memos);
    this.worktrees = new Worktrees({
      spareFolder: join(home, 'worktrees'),
      environment: () => this.launcher.environment(),
      load: () => this.#memos.get('worktrees') ?? [],
      save: (worktrees) => this.#memos.set('worktrees', worktrees),
      isShown: ({ agentId }) => this.#terminals.has(agentId),
      changed: () => this.emit('changed'),
    });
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

  start(request: StartRequest): Promise<AgentIdentity> {
    return this.#turns.take(() => this.#start(request));
  }

  /** Gives an agent that could not be restored a terminal that says why, from which it can be restarted. */
  showFailure(agentId: number, spec: LaunchSpec, problem: string): void {
    if (this.#closing || this.find(agentId)) return;
    const origin = { restored: true, conversation: 'new', problem } as const;
    this.#open(agentId, this.launcher.describe(spec), origin, failureNotice(problem), spec.size);
  }

  /** Returns the branch if it is kept. */
  removeWorktree(path: string, discard: boolean): Promise<string | null> {
    return this.#turns.take(() => {
      if (this.terminals().some(({ running, launch }) => running && isWithin(path, launch.cwd))) {
        throw new SconsoleError('already_running', `An agent is running in ${path}.`, {
          remedy: 'Stop it first.',
        });
      }
      return this.worktrees.remove(path, discard);
    });
  }

  /** Stops the agent and drops its last screen. */
  async close(agentId: number): Promise<void> {
    this.survivors.drop(agentId);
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
    this.worktrees.orphan(agentId);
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
    this.survivors.settle();
    this.worktrees.close();
    await this.#turns.ended();
    await Promise.all(this.terminals().map(({ agentId }) => this.close(agentId)));
    this.#database.close();
  }

  async #start(request: StartRequest): Promise<AgentIdentity> {
    const { spec, name, opening, restored = false } = request;
    if (this.#closing) throw new SconsoleError('unavailable', 'The host is shutting down.');
    const known = request.known();
    const previous = known === undefined ? undefined : this.find(known);
    this.#checkRoom(request, previous);
    const launch = await this.launcher.check(spec);
    const enterWorktree =
      spec.worktree &&
      (await this.worktrees.plan({ agentId: known, name, cwd: launch.cwd, branch: spec.worktree.branch }));
    await previous?.terminal.stop();
    const identity = await request.identify();
    const agentId = identity.instanceId;
    if (enterWorktree) launch.cwd = await enterWorktree(agentId);
    const { resumes, ...program } = await this.launcher.equip(launch, identity, opening);
    this.#memos.set(`launch:${agentId}`, spec);

    const conversation = resumes ? 'resumed' : opening === 'replace' ? 'lost' : 'new';
    const origin = { restored, conversation, problem: null } as const;
    const run = this.#open(agentId, launch, origin, { ...program, cwd: launch.cwd }, spec.size);
    if (conversation === 'lost') run.terminal.mirror.write(lostNote);
    this.survivors.started(agentId, spec, launch);
    run.terminal.on('exit', (exit) => this.#exited(run, request, exit));
    return identity;
  }

  #checkRoom({ name, opening }: StartRequest, previous: AgentTerminal | undefined): void {
    const givesWay =
      opening === 'as-written' && previous?.origin.restored && previous.isUnusedWithin(replaceableFor);
    if (previous?.running && !givesWay && previous.origin.problem === null) {
      throw new SconsoleError('already_running', `${name} is already running.`);
    }
    const limit = this.#settings()['limits.terminals'];
    if (this.terminals().filter((each) => each.running && each !== previous).length >= limit) {
      throw new SconsoleError('too_many_terminals', `${limit} terminals are running, which is the limit.`);
    }
  }

  #exited(run: AgentTerminal, request: StartRequest, exit: Exit): void {
    this.survivors.exited(run.agentId, exit);
    const gaveUp =
      Boolean(exit.code) && !exit.stopped && !wasToldToEnd(exit) && run.isUnusedWithin(resumeFailsWithin);
    if (!gaveUp || run.origin.conversation !== 'resumed') return;
    this.#turns
      .take(async () => {
        if (this.find(run.agentId) === run) await this.#start({ ...request, opening: 'replace' });
      })
      .catch((error: unknown) => this.emit('fault', error));
  }

  #open(
    agentId: number,
    launch: Launch,
    origin: Origin,
    program: Program,
    wanted?: TerminalSize,
  ): AgentTerminal {
    const previous = this.find(agentId)?.terminal;
    const size =
      wanted ?? (previous ? { cols: previous.mirror.cols, rows: previous.mirror.rows } : defaultSize);
    const terminal = spawn({ ...program, size, scrollback: this.#settings()['terminal.scrollback'] });
    terminal.mirror.setColors(colorsOf(this.#settings().theme));
    const started = new AgentTerminal({
      agentId,
      launch,
      origin,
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
    return started;
  }
}

function spawn(options: TerminalOptions): Terminal {
  try {
    return new Terminal(options);
  } catch (error) {
    throw new SconsoleError('launch_failed', `${options.program} could not be started: ${messageOf(error)}`);
  }
}
