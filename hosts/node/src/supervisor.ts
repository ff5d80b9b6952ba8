/** Takes one session's stops and steps to the component, and carries out its verdicts. */

import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Background } from "./background.js";
import { type Core, Instance, type Io, Trap } from "./component.js";
import { describe } from "./errors.js";
import { realPath } from "./files.js";
import * as home from "./home.js";
import type { Host } from "./host.js";
import { Judging } from "./judging.js";
import { answer } from "./needs.js";
import { settings } from "./settings.js";

/** Each call into the component has its cost, and each chunk is copied into its memory. */
const LINES_PER_FEED = 64;

/** How long a person waits for checks, where the agent can be woken later instead. */
const PATIENCE_MS = 3_000;

const STILL_RUNNING = "[turnproof] A check is still running. A new failure will wake the agent.";

const NEVER = new AbortController().signal;

interface Loaded {
  readonly instance: Instance;
  readonly session: Core.Session;
}

/** The method of the component's session that judges it. */
type Moment = "stop" | "watch";

/** Takes a steer to the agent. It is called at most once, and nothing is awaited before it. */
type Send = (text: string) => void;

/** Opens the line of a notice that goes with a steer. */
const SENT_BACK = "[turnproof] The agent was sent back";

/** The component has no clock, so the host adds how long a stop took. */
function timed({ file, line }: Core.Row, ms: number): Core.Row {
  const row = JSON.parse(line);
  if (row.kind !== "assessment") return { file, line };
  return { file, line: `${JSON.stringify({ ...row, hook_ms: Math.max(ms, 0) })}\n` };
}

export class Supervisor {
  readonly #host: Host;
  readonly #background: Background;
  readonly #folder: home.SessionFolder;
  /** An instance for each session, so that a trap harms no other and memory goes with the session. */
  #loaded: Loaded | undefined;
  /** Whether the loop watch is on. The settings are read for this once a turn. */
  #watching: boolean | undefined;
  /** The latest stop, whose checks may still be running. */
  #latest: { judging: Judging; done: Promise<void> } | undefined;

  constructor(host: Host, background: Background) {
    this.#host = host;
    this.#background = background;
    this.#folder = new home.SessionFolder(host.sessionId);
  }

  /**
   * Resolves when the turn may end. If that is before the checks have, they go on in the
   * background, and a steer goes to the host's `wake` instead of `send`.
   */
  async stop(turn: AbortSignal, send: Send): Promise<void> {
    const [judging, earlier] = [new Judging(turn), this.#latest?.done];
    const steer: Send = (text) => (judging.isReleased ? this.#host.wake?.(text) : send(text));
    // The component's session judges one stop at a time.
    const done = Promise.resolve(earlier).then(() => this.#decide("stop", judging, steer));
    this.#latest = { judging, done: done.catch(() => {}) };
    await Promise.race([done, judging.released]).finally(() => judging.leaveTurn());
    if (!judging.isReleased) return;
    if (judging.notice) this.#host.tell(judging.notice);
    this.#background.start((shutdown) => {
      const overtake = (): void => judging.overtake();
      shutdown.addEventListener("abort", overtake);
      return done.catch(() => {}).finally(() => shutdown.removeEventListener("abort", overtake));
    });
  }

  /**
   * The agent is at work again, or the session is closing. A check that is still running is ended,
   * since the files may change under it, and its stop is logged without a steer.
   */
  sessionWentOn(): void {
    this.#latest?.judging.overtake();
  }

  beginTurn(): void {
    this.#watching = undefined;
  }

  /** Looks at the step that has just ended, if the loop watch is on. */
  async watch(signal: AbortSignal, send: Send): Promise<void> {
    if (!this.#watches()) return;
    await this.#latest?.done;
    const judging = new Judging(signal);
    await this.#decide("watch", judging, send).finally(() => judging.leaveTurn());
  }

  #watches(): boolean {
    if (this.#watching !== undefined) return this.#watching;
    this.#watching = false;
    try {
      const stop = this.#stop();
      // With no settings it is off, and the component need not be loaded to say so.
      if (stop.settings.some(({ path }) => path.endsWith(".toml")))
        this.#watching = new Instance().call((core) => core.watches(stop));
    } catch (error) {
      this.#failed(error);
    }
    return this.#watching;
  }

  async #decide(moment: Moment, judging: Judging, send: Send): Promise<void> {
    try {
      const stop = this.#stop();
      const loaded = await this.#caughtUp();
      // The rows may already hold what came after the stop.
      if (judging.end) return;
      let held: home.Lock | undefined;
      const lock = (key: string): home.Lock => {
        held ??= this.#folder.lock(key);
        return held;
      };
      let verdict = await this.#judge(loaded, moment, stop, lock, judging);
      if (verdict?.steer && judging.end === "overtaken") {
        // A steer would land in the middle of other work, so the person is warned instead.
        verdict = await this.#judge(loaded, moment, { ...stop, restraint: "warn" }, lock, judging);
      }
      // A steer after an abort would start a new turn. Nothing is awaited from here to the steer.
      if (!verdict?.key || judging.end === "dropped" || lock(verdict.key) === "taken") return;
      const waitedMs = judging.isReleased ? undefined : Date.now() - Number(stop.now);
      this.#record(verdict, lock(verdict.key), waitedMs);
      if (verdict.steer) send(verdict.steer);
      this.#folder.store(verdict.state);
      this.#folder.dropMail(stop.mail.length);
      for (const [key, text] of verdict.memories) home.remember(key, text);
      const { followUp } = verdict;
      if (followUp)
        this.#background.start((shutdown) => this.#follow(loaded.instance, followUp, shutdown));
    } catch (error) {
      // What broke at one step would break at every later one.
      this.#watching = false;
      this.#failed(error);
    }
  }

  /** Logs the verdict, or throws. A steer that has no row goes to the person instead of the agent. */
  #record({ rows, steer, notice }: Core.Verdict, lock: home.Lock, ms?: number): void {
    let lines = notice?.split("\n") ?? [];
    try {
      if (lock !== "ours") throw new Error(`cannot write to ${home.inHome("sessions")}`);
      home.log(ms === undefined ? rows : rows.map((row) => timed(row, ms)));
    } catch (error) {
      const why = `because it could not be logged (${describe(error)})`;
      lines = lines.filter((line) => !line.startsWith(SENT_BACK));
      if (steer) lines.unshift(`[turnproof] This was not sent to the agent, ${why}:\n${steer}`);
      throw error;
    } finally {
      if (lines.length > 0) this.#host.tell(lines.join("\n"));
    }
  }

  health(): string {
    const [stop, log] = [this.#stop(), home.recentLog()];
    return new Instance().call((core) => core.health(stop, log));
  }

  /** Feeds the component what it has not seen. After any failure a new instance starts from the top. */
  async #caughtUp(): Promise<Loaded> {
    let loaded = this.#loaded;
    this.#loaded = undefined;
    const { lines, fromTop } = await this.#host.rows(!loaded || loaded.instance.trapped);
    if (!loaded || fromTop) {
      const instance = new Instance();
      loaded = { instance, session: instance.call((core) => new core.Session(this.#host.harness)) };
    }
    const { instance, session } = loaded;
    for (let at = 0; at < lines.length; at += LINES_PER_FEED) {
      const chunk = Buffer.concat(lines.slice(at, at + LINES_PER_FEED));
      instance.call(() => session.feed(chunk));
    }
    this.#loaded = loaded;
    return loaded;
  }

  /** Undefined if the turn was aborted meanwhile, or the stop is another's. */
  async #judge(
    { instance, session }: Loaded,
    moment: Moment,
    stop: Core.Stop,
    lock: (key: string) => home.Lock,
    judging: Judging,
  ): Promise<Core.Verdict | undefined> {
    let progress = instance.call(() => session[moment](stop));
    while (progress.tag === "needs") {
      const answers: Io.Answer[] = [];
      for (const need of progress.val) {
        if (need.tag === "command") {
          // Two copies of a check could fail each other, as over a port.
          const key = instance.call(() => session.key());
          if (key && lock(key) === "taken") return undefined;
          const isSlow = (need.val.expectedMs ?? 0) > PATIENCE_MS;
          if (instance.call(() => session.isShadow())) judging.releaseAfter(0);
          else if (this.#host.wake) judging.releaseAfter(isSlow ? 0 : PATIENCE_MS, STILL_RUNNING);
        }
        // A stop that has been overtaken is still logged, which takes git's answers.
        const signal = need.tag === "git" && judging.end === "overtaken" ? NEVER : judging.signal;
        answers.push(await answer(this.#host, need, signal));
      }
      if (judging.end === "dropped") return undefined;
      progress = instance.call(() => session.resume(answers));
    }
    return progress.val;
  }

  async #follow(instance: Instance, followUp: Core.FollowUp, shutdown: AbortSignal): Promise<void> {
    try {
      await setImmediate();
      for (let last: Io.Answer | undefined; ; ) {
        const { rows, mail, need } = instance.call(() =>
          followUp.advance(BigInt(Date.now()), last),
        );
        try {
          this.#folder.post(mail);
        } catch {
          // Mail is a courtesy, and no reason to lose the rows.
        }
        home.log(rows);
        if (!need) return;
        last = await answer(this.#host, need, shutdown);
      }
    } catch (error) {
      this.#failed(error);
    }
  }

  #stop(): Core.Stop {
    const host = this.#host;
    const [now, first] = host.folders();
    const cwd = realPath(now);
    const keys = home.jevKeys();
    const jev = {
      baseUrl: home.variable("TYPESAFE_BASE_URL"),
      model: home.variable("TYPESAFE_DEFAULT_MODEL"),
    };
    return {
      now: BigInt(Date.now()),
      seed: randomBytes(16).toString("hex"),
      cwd,
      sessionId: host.sessionId,
      transcript: host.transcriptPath(),
      // The rows hold both the steers and the running jobs.
      sentBack: false,
      background: 0,
      state: this.#folder.state(),
      mail: this.#folder.mail(),
      jev: keys.length > 0 ? jev : undefined,
      restraint: host.restraint,
      secrets: keys,
      settings: settings([cwd, realPath(first)]),
    };
  }

  #failed(error: unknown): void {
    const kind = error instanceof Trap ? "trap" : "plugin-failed";
    try {
      const stop = this.#stop();
      home.log([
        new Instance().call((core) =>
          core.failure(this.#host.harness, stop, kind, describe(error)),
        ),
      ]);
    } catch {
      this.#host.tell(
        `[turnproof] something broke, and the log cannot be written: ${describe(error)}`,
      );
    }
  }
}
