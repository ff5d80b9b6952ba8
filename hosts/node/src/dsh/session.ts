/** One dsh session, as the supervisor sees it and as it is steered. */

import { randomUUID } from "node:crypto";
import type { Background } from "../background.js";
import type { Host, Rows } from "../host.js";
import { Supervisor } from "../supervisor.js";
import type { Agent, Context, Message, Session, StepEntry } from "./api.js";
import { Transcript, wholeLog } from "./transcript.js";

const MAX_KEPT_NOTICES = 10;

function steerMessage({ header }: Session, text: string): Message {
  // The wrong form fails the run, or leaves a log that a later dsh cannot migrate.
  const who =
    header.version >= 4 ? { kind: "plugin:turnproof" } : { kind: "plugin", plugin: "turnproof" };
  const source = { ...who, form: "notice", summary: "turnproof" } as const;
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source };
}

export class DshSession implements Host {
  readonly harness = "dsh";
  readonly sessionId: string;
  readonly transcript = new Transcript();
  readonly #ctx: Context;
  readonly #session: Session;
  readonly #supervisor: Supervisor;
  #notices: string[] = [];

  constructor(ctx: Context, session: Session, background: Background) {
    this.sessionId = session.id;
    this.#ctx = ctx;
    this.#session = session;
    this.#supervisor = new Supervisor(this, background);
  }

  stopping(agent: Agent, signal: AbortSignal): Promise<void> {
    return this.#supervisor.stop(signal, (text) => agent.steer(steerMessage(this.#session, text)));
  }

  /** Looks at the step that has just ended. A note joins the messages that the next begins with. */
  async stepping(step: number, entry: StepEntry, signal: AbortSignal): Promise<StepEntry> {
    if (step <= 1) this.#supervisor.beginTurn();
    // A person's message starts a new task, and one of turnproof's has just had its say.
    const isNews = ({ source }: Message): boolean =>
      source.kind === "user" || source.summary === "turnproof";
    if (step <= 1 || !entry.messages || entry.messages.some(isNews)) return entry;
    const messages = [...entry.messages];
    await this.#supervisor.watch(signal, (note) =>
      messages.push(steerMessage(this.#session, note)),
    );
    return messages.length > entry.messages.length ? { ...entry, messages } : entry;
  }

  /** The health summary, after the notices given since it was last asked for. */
  health(): string {
    const summary = this.#supervisor.health();
    return [...this.#notices.splice(0), summary].join("\n\n");
  }

  folders(): [string, string] {
    const first = this.#session.header.cwd;
    const now = this.#ctx.get("workingDirectory")?.get(this.#session) ?? first ?? ".";
    return [now, first ?? now];
  }

  transcriptPath(): string | undefined {
    return this.#ctx.get("sessionPersistence")?.locate?.(this.#session.header)?.path;
  }

  async rows(fromTop: boolean): Promise<Rows> {
    if (fromTop) this.transcript.rewind();
    return { lines: await this.transcript.take(this.#ctx, this.sessionId), fromTop };
  }

  subagentLog(id: string): Promise<Buffer> {
    return wholeLog(this.#ctx, id);
  }

  /** dsh has no way to show text to the person without also sending it to the model. */
  tell(notice: string): void {
    this.#notices = [...this.#notices, notice].slice(-MAX_KEPT_NOTICES);
    if (this.#ctx.get("headlessStartup")) process.stderr.write(`${notice}\n`);
    else this.#ctx.logger.warn(notice);
  }
}
