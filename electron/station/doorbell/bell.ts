import type { RingOutcome } from '#shared/contracts/doorbell.ts';
import type { ScreenState } from '#shared/contracts/screen.ts';
import type { DoorbellReason } from '#shared/doorbell-reasons.ts';
import type { MailSignal } from '#shared/mail-signal.ts';
import { sentences, type Language } from '#shared/sentences.ts';
import type { Verdict } from '../judge/lookout.ts';
import { alarmTimes, type Alarm } from './alarms.ts';
import type { Clock } from './clock.ts';
import { holdReason, type Situation } from './conditions.ts';
import { Ring } from './ring.ts';
import { Schedule, type Due } from './schedule.ts';
import { Watch, type Senses } from './watch.ts';

export interface BellPolicy {
  switchedOff: DoorbellReason | undefined;
  language: Language;
  /** Infinity while the owner has chosen Unattended. */
  loopGuardRings: number;
  alarmMs: number;
}

export interface BellOptions {
  clock: Clock;
  terminal: Senses & { write(data: string): void };
  timing: { settleMs: number; enterDelayMs: number };
  policy(): BellPolicy;
  log: {
    /** Returns the function that records how the ring ended. */
    ring(reason: Due, situation: Situation): (outcome: RingOutcome) => void;
    hold(reason: DoorbellReason, situation: Situation): void;
  };
  /** A confirmed ring announced the mail up to this wake number. */
  rung(highest: number): void;
  /** The state, the reason or an alarm changed. */
  changed(): void;
  crashed(error: unknown): void;
}

/** All in ms. Looking less often spares a flooded terminal; more often shows its state sooner. */
const lookEvery = 100;
const lookAgainInMidFrame = 20;
/** A pause between words is shorter than this, and so is the wait for a submitted prompt to show as work. */
const typingLasts = 1500;
/** A reminder waits longer, because an agent that has just stopped may have asked its human something. */
const reminderSettles = 30_000;
/** The wall clock runs on during sleep and the monotonic one does not. A gap this large means sleep. */
const sleepGap = 2000;

const focusAndMouseReports = /^(?:\x1b\[[IO]|\x1b\[<\d+;\d+;\d+[Mm])+$/;

/** One terminal's doorbell. All input passes through it, so that it can keep a ring and a human apart. */
export class Bell {
  reason: DoorbellReason = 'no-mail';
  state: ScreenState = 'unknown';
  /** The alarms that are sounding, each with the wall time at which it began. */
  alarms = new Map<Alarm, number>();
  readonly #options: BellOptions;
  readonly #watch: Watch;
  readonly #schedule = new Schedule();
  readonly #composing = new Set<unknown>();
  #ring: Ring | undefined;
  #typedAt = -Infinity;
  #dueSince: number | undefined;
  #loggedHold: DoorbellReason | undefined;
  #clockOffset: number;
  #timer: { at: number; cancel(): void } | undefined;
  #disposed = false;

  constructor(options: BellOptions) {
    const { clock, terminal } = options;
    this.#options = options;
    this.#watch = new Watch(terminal, clock.now());
    this.#clockOffset = clock.wall() - clock.now();
  }

  get paused(): boolean {
    return this.#schedule.paused;
  }

  mail(signal: MailSignal): void {
    const before = this.#schedule.highest;
    this.#schedule.update(signal);
    if (before === 0 || this.#ring) this.tick();
    else this.screenChanged();
  }

  /** The periodic look, which also repeats a standing hold in the log. */
  sweep(signal: MailSignal): void {
    this.#loggedHold = undefined;
    this.#schedule.update(signal);
    this.tick();
  }

  screenChanged(): void {
    const now = this.#options.clock.now();
    this.#tickAt(this.#ring?.urgent ? now : Math.max(now, this.#watch.lookedAt + lookEvery));
  }

  key(data: string): void {
    const { terminal, clock } = this.#options;
    if (focusAndMouseReports.test(data)) return terminal.write(data);
    this.#typedAt = clock.now();
    this.#schedule.humanActed();
    if (this.#ring) this.#ring.key(data, this.#typedAt);
    else if (data !== '') terminal.write(data);
    this.screenChanged();
  }

  /** Text that is being composed has not reached the pty, so its viewer has to say so. */
  composing(viewer: unknown, active: boolean): void {
    if (active) this.#composing.add(viewer);
    else if (!this.#composing.delete(viewer)) return;
    this.key('');
  }

  humanActed(): void {
    this.#schedule.humanActed();
  }

  resume(): void {
    this.#schedule.resume();
    this.tick();
  }

  /** What the bell goes by at this moment. */
  situation(): Situation {
    this.tick();
    const now = this.#options.clock.now();
    return this.#situation(now, this.#schedule.due(now), true);
  }

  /** Looks, decides and acts in one synchronous step, so that the screen cannot change in between. */
  tick(): void {
    if (this.#disposed) return;
    this.#timer?.cancel();
    this.#timer = undefined;
    const now = this.#options.clock.now();
    try {
      this.#tickAt(Math.min(...this.#decide(now).filter((time) => time > now)));
    } catch (error) {
      this.#recover(error, now);
    }
  }

  dispose(): void {
    this.#disposed = true;
    this.#timer?.cancel();
    this.#ring?.abandon('absent');
    this.#ring?.releaseKeys(this.#options.clock.now());
    this.#ring = undefined;
  }

  /** Returns the times at which something may be due with no further event. */
  #decide(now: number): number[] {
    this.#noticeSleep(now);
    const verdict = this.#watch.look(now);
    const ringDeadline = this.#ring?.step(verdict, now) ?? Infinity;
    if (this.#ring?.over) this.#ring = undefined;
    const due = this.#schedule.due(now);
    this.#dueSince = due ? (this.#dueSince ?? now) : undefined;
    const reason = this.#consider(due, verdict, now);
    return [
      ringDeadline,
      this.#publish(reason, now),
      verdict ? (verdict.recheckAt ?? Infinity) : now + lookAgainInMidFrame,
      this.#schedule.reminderAt,
      ...(due ? this.#retryTimes(due, now) : []),
    ];
  }

  #consider(due: Due | undefined, verdict: Verdict | undefined, now: number): DoorbellReason {
    if (this.#ring?.urgent) return this.reason;
    if (!due) {
      this.#loggedHold = undefined;
      const standing = this.#options.policy().switchedOff ?? (this.paused ? 'loop-guard' : undefined);
      return standing ?? (this.#schedule.hasMail ? 'announced' : 'no-mail');
    }
    let situation = this.#situation(now, due, false);
    if (verdict && !holdReason(situation)) situation = this.#situation(now, due, true);
    const hold = holdReason(situation) ?? (verdict ? undefined : 'settling');
    if (!hold) {
      this.#startRing(due, situation, now);
      return due;
    }
    if (hold !== 'settling') this.#logHold(hold, situation);
    return hold;
  }

  #situation(now: number, due: Due | undefined, fresh: boolean): Situation {
    const { terminal, policy } = this.#options;
    return {
      switchedOff: policy().switchedOff,
      paused: this.paused,
      verdict: this.#watch.verdict,
      foreground: this.#watch.foreground(now, fresh),
      bracketedPaste: terminal.bracketedPaste(),
      typing: this.#composing.size > 0 || now < this.#typedAt + typingLasts,
      retrying: this.#ring?.urgent === false || (this.#schedule.retrying && now < this.#schedule.notBefore),
      settled:
        this.#watch.verdict.state === 'idle' &&
        now >= Math.max(this.#settlesAt(due), this.#schedule.notBefore),
    };
  }

  #settlesAt(due: Due | undefined): number {
    return this.#watch.since + (due === 'reminder' ? reminderSettles : this.#options.timing.settleMs);
  }

  #retryTimes(due: Due, now: number): number[] {
    // An agent can return to the foreground without painting anything.
    const foregroundAgain = this.#watch.verdict.state === 'idle' ? now + 2500 : Infinity;
    const switchedOff = this.paused || this.#options.policy().switchedOff;
    return switchedOff
      ? []
      : [this.#settlesAt(due), this.#typedAt + typingLasts, this.#schedule.notBefore, foregroundAgain];
  }

  #startRing(due: Due, situation: Situation, now: number): void {
    const { clock, terminal, timing, policy, log, rung } = this.#options;
    const { highest, signal } = this.#schedule;
    const sentence = sentences[policy().language][signal.pending.count > 0 ? 'pending' : 'mail'];
    const ended = log.ring(due, situation);
    this.#loggedHold = undefined;
    this.#schedule.started(now);
    const port = {
      write: (data: string): void => terminal.write(data),
      agentInForeground: (): boolean => terminal.foreground() === 'agent',
      objection: (): DoorbellReason | undefined =>
        policy().switchedOff ?? (this.#schedule.hasMail ? undefined : 'no-mail'),
      confirmed: (): void => {
        this.#schedule.confirmed(due, highest, clock.now(), policy().loopGuardRings);
        this.#dueSince = undefined;
        this.#watch.since = clock.now();
        rung(highest);
        this.#record(() => ended('confirmed'));
      },
      failed: (reason: DoorbellReason): void => {
        this.#schedule.failed(reason, clock.now());
        this.#record(() => ended('withdrawn'));
        this.#logHold(reason, this.#situation(clock.now(), due, false));
      },
    };
    this.#ring = new Ring(port, sentence, timing.enterDelayMs, now);
    this.#tickAt(now + lookEvery);
  }

  #logHold(reason: DoorbellReason, situation: Situation): void {
    if (reason !== this.#loggedHold) this.#record(() => this.#options.log.hold(reason, situation));
    this.#loggedHold = reason;
  }

  /** A ring that cannot be logged does not start, but a full disk must not cost a human's key. */
  #record(entry: () => void): void {
    try {
      entry();
    } catch (error) {
      this.#options.crashed(error);
    }
  }

  /** Returns when the next alarm would sound. */
  #publish(reason: DoorbellReason, now: number): number {
    const { clock, policy, changed } = this.#options;
    const { switchedOff, alarmMs } = policy();
    // A killed or suspended agent can leave its last screen behind.
    const state = this.#watch.foreground(now, false) === 'other' ? 'absent' : this.#watch.verdict.state;
    const times = alarmTimes({
      state,
      stateSince: this.#watch.since,
      dueSince: this.#dueSince,
      schedule: this.#schedule,
      switchedOff: switchedOff !== undefined,
      patience: alarmMs,
    });
    const sounding = [...times].filter(([, from]) => from <= now).map(([alarm]) => alarm);
    if (
      state !== this.state ||
      reason !== this.reason ||
      String(sounding) !== String([...this.alarms.keys()])
    ) {
      this.state = state;
      this.reason = reason;
      this.alarms = new Map(sounding.map((alarm) => [alarm, this.alarms.get(alarm) ?? clock.wall()]));
      changed();
    }
    return Math.min(...[...times.values()].filter((from) => from > now));
  }

  /** After sleep nothing that was seen before counts: the agent settles anew and a ring in progress ends. */
  #noticeSleep(now: number): void {
    const offset = this.#options.clock.wall() - now;
    const slept = offset - this.#clockOffset > sleepGap;
    this.#clockOffset = offset;
    if (!slept) return;
    this.#watch.since = now;
    this.#ring?.abandon('screen-changed');
  }

  /** The mail is untouched, so it is enough to press no Enter, let held keys through and try again later. */
  #recover(error: unknown, now: number): void {
    this.#options.crashed(error);
    this.#ring?.abandon('retrying');
    this.#ring?.releaseKeys(now);
    this.#tickAt(now + 1000);
  }

  #tickAt(at: number): void {
    if (this.#disposed || at >= (this.#timer?.at ?? Infinity)) return;
    const { clock } = this.#options;
    this.#timer?.cancel();
    // Timers cannot wait for longer than 24 days; an early tick does no harm.
    const wait = Math.min(Math.max(0, Math.ceil(at - clock.now())), 3_600_000);
    this.#timer = { at, cancel: clock.after(wait, () => this.tick()) };
  }
}
