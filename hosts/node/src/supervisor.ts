/** Takes one session's stops and steps to the component, and carries out its verdicts. */

import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Background } from "./background.js";
import { type Core, Instance, type Io, Trap } from "./component.js";
import { describe } from "./errors.js";
import { realPath } from "./files.js";
import * as home from "./home.js";
import type { Host } from "./host.js";
import { answer } from "./needs.js";
import { settings } from "./settings.js";

/** Each call into the component has its cost, and each chunk is copied into its memory. */
const LINES_PER_FEED = 64;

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

  constructor(host: Host, background: Background) {
    this.#host = host;
    this.#background = background;
    this.#folder = new home.SessionFolder(host.sessionId);
  }

  stop(signal: AbortSignal, send: Send): Promise<void> {
    return this.#decide("stop", signal, send);
  }

  beginTurn(): void {
    this.#watching = undefined;
  }

  /** Looks at the step that has just ended, if the loop watch is on. */
  async watch(signal: AbortSignal, send: Send): Promise<void> {
    if (this.#watches()) await this.#decide("watch", signal, send);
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

  async #decide(moment: Moment, signal: AbortSignal, send: Send): Promise<void> {
    try {
      const stop = this.#stop();
      const loaded = await this.#caughtUp();
      let claim: home.Claim | undefined;
      const claimed = (key: string): home.Claim => {
        claim ??= this.#folder.claim(key);
        return claim;
      };
      const verdict = await this.#judge(loaded, moment, stop, claimed, signal);
      // A steer after an abort would start a new turn. Nothing is awaited from here to the steer.
      if (!verdict?.key || signal.aborted || claimed(verdict.key) === "taken") return;
      this.#record(verdict, claimed(verdict.key), Date.now() - Number(stop.now));
      if (verdict.steer) send(verdict.steer);
      this.#folder.store(verdict.state);
      this.#folder.dropMail(stop.mail.length);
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
  #record({ rows, steer, notice }: Core.Verdict, claim: home.Claim, ms: number): void {
    let lines = notice?.split("\n") ?? [];
    try {
      if (claim !== "ours") throw new Error(`cannot write to ${home.inHome("sessions")}`);
      home.log(rows.map((row) => timed(row, ms)));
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
    claim: (key: string) => home.Claim,
    signal: AbortSignal,
  ): Promise<Core.Verdict | undefined> {
    let progress = instance.call(() => session[moment](stop));
    while (progress.tag === "needs") {
      // Two copies of a check could fail each other, over a port or a lock.
      const runs = progress.val.some((need) => need.tag === "command");
      const key = runs ? instance.call(() => session.key()) : undefined;
      if (key && claim(key) === "taken") return undefined;
      const answers: Io.Answer[] = [];
      for (const need of progress.val) answers.push(await answer(this.#host, need, signal));
      if (signal.aborted) return undefined;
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
