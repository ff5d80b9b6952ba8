/** The Pi extension. It carries rows to the component, and a steer back. */

import { Background } from "./background.js";
import { sweep, variable } from "./home.js";
import { type Host, type Options, RowCursor } from "./host.js";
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
  sendMessage(message: object, options: { triggerTurn: true }): void;
  on(name: "session_shutdown" | "session_tree" | "turn_start", handler: () => unknown): void;
  on(
    name: "agent_before_settle",
    handler: (event: Settling, ctx: Context) => Promise<Settling | undefined>,
  ): void;
}

function steerMessage(content: string): object {
  return { customType: "turnproof", content, display: true };
}

function host(pi: Pi, latest: () => Context, { shadow }: Options): Host {
  const cursor = new RowCursor();
  return {
    harness: "pi",
    sessionId: latest().sessionManager.getSessionId(),
    restraint: shadow ? "shadow" : undefined,
    folders: () => [latest().cwd, latest().sessionManager.getHeader().cwd ?? latest().cwd],
    transcriptPath: () => latest().sessionManager.getSessionFile(),
    async rows(fromTop) {
      const { sessionManager } = latest();
      const rows = [sessionManager.getHeader(), ...sessionManager.getBranch()];
      return cursor.take(rows, (row) => row.id, fromTop);
    },
    subagentLog: () => Promise.reject(new Error("Pi keeps no log of a subagent")),
    wake: latest().hasUI
      ? (steer) => pi.sendMessage(steerMessage(steer), { triggerTurn: true })
      : undefined,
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
  pi.on("turn_start", () => current?.supervisor.sessionWentOn());
  pi.on("session_tree", () => current?.supervisor.sessionWentOn());
  pi.on("session_shutdown", () => {
    // Without a UI, only shadow mode's checks are still running, and they get what time there is.
    if (current && latest.hasUI) current.supervisor.sessionWentOn();
    return background.flush();
  });
  pi.on("agent_before_settle", async (event, ctx) => {
    // When another extension keeps the agent going, this is no stop yet.
    if (event.continue || event.outcome !== "completed") return undefined;
    latest = ctx;
    const id = ctx.sessionManager.getSessionId();
    if (current?.id !== id) {
      current = {
        id,
        supervisor: new Supervisor(
          host(pi, () => latest, options),
          background,
        ),
      };
    }
    // The entries that are returned replace those of other extensions.
    const entries = [...event.entries];
    await current.supervisor.stop(ctx.signal ?? new AbortController().signal, (content) =>
      entries.push({ type: "custom_message", ...steerMessage(content) }),
    );
    return entries.length > event.entries.length ? { entries, continue: true } : undefined;
  });
}
