/** The DeepSeek Harness plugin. It carries bytes between dsh and the component, and decides nothing. */

import { Background } from "./background.js";
import type { Context, Session } from "./dsh.js";
import { describe } from "./errors.js";
import { sweep, variable } from "./home.js";
import { Watch } from "./watch.js";

export const name = "turnproof";

/** A subagent's work is judged at its parent's stop, where it is reported to the person. */
function isSubagent({ header }: Session): boolean {
  return header.origin === "subagent";
}

export function apply(ctx: Context): void {
  // turnproof started this dsh, as a judge or a check. Judging its stop would start another.
  if (variable("TURNPROOF_NESTED")) return;
  const background = new Background();
  const watches = new WeakMap<Session, Watch>();
  const watch = (session: Session): Watch => {
    const found = watches.get(session) ?? new Watch(ctx, session, background);
    watches.set(session, found);
    return found;
  };

  background.start(sweep);
  ctx.effect(() => () => background.flush());
  ctx.on("session/event", (session, event) => watches.get(session)?.transcript.saw(event));
  ctx.on("tools/result", (call, result) => {
    if (call.agent) watch(call.agent.session).transcript.sawResult(call, result);
  });
  ctx.on("agent/pre-step", async ({ agent, step, signal }, next) => {
    const entry = await next();
    if (isSubagent(agent.session)) return entry;
    return watch(agent.session)
      .stepping(step, entry, signal)
      .catch(() => entry);
  });
  ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
    if (isSubagent(agent.session)) return;
    // A rejection here would end the turn as an error. `stopping` reports its own failures, so
    // this catches only a failure to report one.
    await watch(agent.session)
      .stopping(agent, signal)
      .catch(() => {});
  });
  ctx.inject(["commands"], ({ commands }) => {
    commands.register({
      name: "turnproof",
      description: "Show whether turnproof is working, and what it has done lately",
      handler({ agent }) {
        try {
          return { kind: "success", text: watch(agent.session).health() };
        } catch (error) {
          return { kind: "error", text: `turnproof could not read its home: ${describe(error)}` };
        }
      },
    });
  });
}
