/** The Pi extension. It carries rows to the component, and a steer back. */

import { Background } from "./background.js";
import { sweep, variable } from "./home.js";
import { type Host, type Options, Progress } from "./host.js";
import { Supervisor } from "./supervisor.js";

interface Entry {
  readonly id: string;
  readonly cwd?: string;
}

interface Context {
  readonly cwd: string;
  readonly hasUI: boolean;
  readonly signal: AbortSignal | undefined;
  readonly ui: { notify(message: string, type: "warning"): void };
  readonly sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getHeader(): Entry;
    /** The entries from the root to the current leaf. */
    getBranch(): Entry[];
  };
}

interface Settling {
  readonly outcome?: string;
  readonly entries: object[];
  readonly continue: boolean;
}

/** The part of Pi's API that is used. */
interface Pi {
  on(name: "session_shutdown", handler: () => Promise<void>): void;
  on(
    name: "agent_before_settle",
    handler: (event: Settling, ctx: Context) => Promise<Settling | undefined>,
  ): void;
}

function host(latest: () => Context, { shadow }: Options): Host {
  const progress = new Progress();
  return {
    harness: "pi",
    sessionId: latest().sessionManager.getSessionId(),
    restraint: shadow ? "shadow" : undefined,
    folders: () => [latest().cwd, latest().sessionManager.getHeader().cwd ?? latest().cwd],
    transcriptPath: () => latest().sessionManager.getSessionFile(),
    async rows(fromTop) {
      const { sessionManager } = latest();
      const rows = [sessionManager.getHeader(), ...sessionManager.getBranch()];
      return progress.take(rows, (row) => row.id, fromTop);
    },
    subagentLog: () => Promise.reject(new Error("Pi keeps no log of a subagent")),
    tell(notice) {
      if (latest().hasUI) latest().ui.notify(notice, "warning");
      else process.stderr.write(`${notice}\n`);
    },
  };
}

export function attach(pi: Pi, options: Options): void {
  // turnproof started this Pi, as a judge or a check. Judging its stop would start another.
  if (variable("TURNPROOF_NESTED")) return;
  const background = new Background();
  let latest: Context;
  let current: { id: string; supervisor: Supervisor } | undefined;

  background.start(sweep);
  pi.on("session_shutdown", () => background.flush());
  pi.on("agent_before_settle", async (event, ctx) => {
    // When another extension keeps the agent going, this is no stop yet.
    if (event.continue || event.outcome !== "completed") return undefined;
    latest = ctx;
    const id = ctx.sessionManager.getSessionId();
    if (current?.id !== id) {
      current = {
        id,
        supervisor: new Supervisor(
          host(() => latest, options),
          background,
        ),
      };
    }
    // The entries that are returned replace those of other extensions.
    const entries = [...event.entries];
    await current.supervisor.stop(ctx.signal ?? new AbortController().signal, (content) =>
      entries.push({ type: "custom_message", customType: "turnproof", content, display: true }),
    );
    return entries.length > event.entries.length ? { entries, continue: true } : undefined;
  });
}
