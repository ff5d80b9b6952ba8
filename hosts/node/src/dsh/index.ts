/** The DeepSeek Harness plugin. It carries bytes between dsh and the component, and decides nothing. */

import { Background } from "../background.js";
import { describe } from "../errors.js";
import { sweep, variable } from "../home.js";
import type { Context, Session } from "./api.js";
import { DshSession } from "./session.js";
import { noteExit } from "./transcript.js";

export const name = "turnproof";

/** A subagent's work is judged at its parent's stop, where it is reported to the person. */
function isSubagent({ header }: Session): boolean {
  return header.origin === "subagent";
}

export function apply(ctx: Context): void {
  // turnproof started this dsh, as a judge or a check. Judging its stop would start another.
  if (variable("TURNPROOF_NESTED")) return;
  const background = new Background();
  const sessions = new WeakMap<Session, DshSession>();
  const supervised = (session: Session): DshSession => {
    const found = sessions.get(session) ?? new DshSession(ctx, session, background);
    sessions.set(session, found);
    return found;
  };

  background.start(sweep);
  ctx.effect(() => () => background.flush());
  ctx.on("session/event", (session, event) => sessions.get(session)?.transcript.saw(event));
  ctx.on("tools/result", noteExit);
  ctx.on("agent/pre-step", async ({ agent, step, signal }, next) => {
    const entry = await next();
    if (isSubagent(agent.session)) return entry;
    return supervised(agent.session)
      .stepping(step, entry, signal)
      .catch(() => entry);
  });
  ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
    if (isSubagent(agent.session)) return;
    // A rejection here would end the turn as an error. `stopping` reports its own failures, so
    // this catches only a failure to report one.
    await supervised(agent.session)
      .stopping(agent, signal)
      .catch(() => {});
  });
  ctx.inject(["commands"], ({ commands }) => {
    commands.register({
      name: "turnproof",
      description: "Show whether turnproof is working, and what it has done lately",
      handler({ agent }) {
        try {
          return { kind: "success", text: supervised(agent.session).health() };
        } catch (error) {
          return { kind: "error", text: `turnproof could not read its home: ${describe(error)}` };
        }
      },
    });
  });
}
