/** Takes one session's stops and steps to the component, and carries out its verdicts. */

import { randomBytes, randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type { Background } from "./background.js";
import { type Core, Instance, type Io, Trap } from "./component.js";
import type { Agent, Context, Message, Session, StepEntry } from "./dsh.js";
import { describe } from "./errors.js";
import { realPath } from "./files.js";
import * as home from "./home.js";
import { answer } from "./needs.js";
import { settings } from "./settings.js";
import { Transcript } from "./transcript.js";

const MAX_KEPT_NOTICES = 10;
/** Each call into the component has its cost, and each chunk is copied into its memory. */
const LINES_PER_FEED = 64;

interface Loaded {
  readonly instance: Instance;
  readonly session: Core.Session;
}

/** The method of the component's session that judges it. */
type Moment = "stop" | "watch";

function steerMessage({ header }: Session, text: string): Message {
  // The wrong form fails the run, or leaves a log that a later dsh cannot migrate.
  const who =
    header.version >= 4 ? { kind: "plugin:turnproof" } : { kind: "plugin", plugin: "turnproof" };
  const source = { ...who, form: "notice", summary: "turnproof" } as const;
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source };
}

export class Supervisor {
  readonly transcript = new Transcript();
  readonly #ctx: Context;
  readonly #session: Session;
  readonly #background: Background;
  readonly #folder: home.SessionFolder;
  /** An instance for each session, so that a trap harms no other and memory goes with the session. */
  #loaded: Loaded | undefined;
  #notices: string[] = [];
  /** Whether the loop watch is on. The settings are read for this once a turn. */
  #watching: boolean | undefined;

  constructor(ctx: Context, session: Session, background: Background) {
    this.#ctx = ctx;
    this.#session = session;
    this.#background = background;
    this.#folder = new home.SessionFolder(session.id);
  }

  stopping(agent: Agent, signal: AbortSignal): Promise<void> {
    return this.#decide("stop", signal, (steer) => agent.steer(steer));
  }

  /** Looks at the step that has just ended. A note joins the messages that the next begins with. */
  async stepping(step: number, entry: StepEntry, signal: AbortSignal): Promise<StepEntry> {
    if (step <= 1) this.#watching = undefined;
    // A person's message starts a new task, and one of turnproof's has just had its say.
    const isNews = ({ source }: Message): boolean =>
      source.kind === "user" || source.summary === "turnproof";
    if (step <= 1 || !entry.messages || entry.messages.some(isNews)) return entry;
    const messages = [...entry.messages];
    if (this.#watches()) await this.#decide("watch", signal, (note) => messages.push(note));
    return messages.length > entry.messages.length ? { ...entry, messages } : entry;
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

  async #decide(
    moment: Moment,
    signal: AbortSignal,
    send: (message: Message) => void,
  ): Promise<void> {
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
      if (verdict.notice) this.#tell(verdict.notice);
      this.#record(verdict, claimed(verdict.key));
      if (verdict.steer) send(steerMessage(this.#session, verdict.steer));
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
  #record({ rows, steer }: Core.Verdict, claim: home.Claim): void {
    try {
      if (claim !== "ours") throw new Error(`cannot write to ${home.inHome("sessions")}`);
      home.log(rows);
    } catch (error) {
      const why = `because it could not be logged (${describe(error)})`;
      if (steer) this.#tell(`[turnproof] This was not sent to the agent, ${why}:\n${steer}`);
      throw error;
    }
  }

  /** The health summary, after the notices given since it was last asked for. */
  health(): string {
    const [stop, log] = [this.#stop(), home.recentLog()];
    const summary = new Instance().call((core) => core.health(stop, log));
    return [...this.#notices.splice(0), summary].join("\n\n");
  }

  /** Feeds the component what it has not seen. After any failure a new instance starts from the top. */
  async #caughtUp(): Promise<Loaded> {
    let loaded = this.#loaded;
    this.#loaded = undefined;
    if (!loaded || loaded.instance.trapped) {
      const instance = new Instance();
      loaded = { instance, session: instance.call((core) => new core.Session("dsh")) };
      this.transcript.rewind();
    }
    const { instance, session } = loaded;
    const lines = await this.transcript.take(this.#ctx, this.#session.id);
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
      for (const need of progress.val) answers.push(await answer(this.#ctx, need, signal));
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
        last = await answer(this.#ctx, need, shutdown);
      }
    } catch (error) {
      this.#failed(error);
    }
  }

  #stop(): Core.Stop {
    const ctx = this.#ctx;
    const { id, header } = this.#session;
    const cwd = realPath(ctx.get("workingDirectory")?.get(this.#session) ?? header.cwd ?? ".");
    const keys = home.jevKeys();
    const jev = {
      baseUrl: home.variable("TYPESAFE_BASE_URL"),
      model: home.variable("TYPESAFE_DEFAULT_MODEL"),
    };
    return {
      now: BigInt(Date.now()),
      seed: randomBytes(16).toString("hex"),
      cwd,
      sessionId: id,
      transcript: ctx.get("sessionPersistence")?.locate?.(header)?.path,
      // dsh reports neither: its log holds both the steers and the running jobs.
      sentBack: false,
      background: 0,
      state: this.#folder.state(),
      mail: this.#folder.mail(),
      jev: keys.length > 0 ? jev : undefined,
      secrets: keys,
      settings: settings([cwd, realPath(header.cwd ?? cwd)]),
    };
  }

  /** dsh has no way to show text to the person without also sending it to the model. */
  #tell(notice: string): void {
    this.#notices = [...this.#notices, notice].slice(-MAX_KEPT_NOTICES);
    if (this.#ctx.get("headlessStartup")) process.stderr.write(`${notice}\n`);
    else this.#ctx.logger.warn(notice);
  }

  #failed(error: unknown): void {
    const kind = error instanceof Trap ? "trap" : "plugin-failed";
    try {
      const stop = this.#stop();
      home.log([new Instance().call((core) => core.failure("dsh", stop, kind, describe(error)))]);
    } catch {
      this.#tell(`[turnproof] something broke, and the log cannot be written: ${describe(error)}`);
    }
  }
}
