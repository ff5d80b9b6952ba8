/** One dsh session, as the supervisor sees it and as it is steered. */

import { randomUUID } from "node:crypto";
import type { Background } from "../background.js";
import { type Host, line, type Rows } from "../host.js";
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
  readonly wake: Host["wake"];
  readonly #ctx: Context;
  readonly #session: Session;
  readonly #supervisor: Supervisor;
  #notices: string[] = [];
  /** The agent of the latest stop. */
  #agent: Agent | undefined;

  constructor(ctx: Context, session: Session, background: Background) {
    this.sessionId = session.id;
    // Other profiles are driven by programs, which may exit when the turn ends.
    this.wake = ctx.get("webStartup") ? (steer) => this.#steer(steer) : undefined;
    this.#ctx = ctx;
    this.#session = session;
    this.#supervisor = new Supervisor(this, background);
  }

  stopping(agent: Agent, signal: AbortSignal): Promise<void> {
    this.#agent = agent;
    return this.#supervisor.stop(signal, (steer) => this.#steer(steer));
  }

  /** To an agent that is idle, it starts a new turn. */
  #steer(text: string): void {
    this.#agent?.steer(steerMessage(this.#session, text));
  }

  async confine(argv: string[], signal: AbortSignal): Promise<string[]> {
    const [sandbox, policy] = [this.#ctx.get("sandbox"), this.#sandboxPolicy()];
    if (!sandbox || !policy) throw new Error("this dsh profile has no sandbox service");
    return (await sandbox.confine(argv, policy, signal)).argv;
  }

  #sandboxPolicy(): { mode: string } | undefined {
    return this.#ctx.get("sandboxPolicy")?.resolve({ session: this.#session });
  }

  /** Looks at the step that has just ended. A note joins the messages that the next begins with. */
  async stepping(step: number, entry: StepEntry, signal: AbortSignal): Promise<StepEntry> {
    this.#supervisor.sessionWentOn();
    if (step <= 1) this.#supervisor.beginTurn();
    // A person's message starts a new task, and after one of turnproof's there is nothing to add.
    const restartsTheWatch = ({ source }: Message): boolean =>
      source.kind === "user" || source.summary === "turnproof";
    if (step <= 1 || !entry.messages || entry.messages.some(restartsTheWatch)) return entry;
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
    const lines = await this.transcript.take(this.#ctx, this.sessionId);
    // A session that keeps its profile's mode may have no row that names it.
    const mode = fromTop && this.#sandboxPolicy()?.mode;
    if (mode && !lines.some((row) => row.includes('"type":"sandbox/mode"')))
      lines.push(line({ type: "sandbox/mode", data: { mode } }));
    return { lines, fromTop };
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
