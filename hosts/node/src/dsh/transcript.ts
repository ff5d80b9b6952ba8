/** A session's events, as the JSON Lines that the component reads. */

import { setTimeout } from "node:timers/promises";
import { line } from "../host.js";
import type { Context, Event, Header, Log, ToolCall, ToolResult } from "./api.js";

const READ_TIMEOUT_MS = 10_000;
const MAX_EXITS = 10_000;

function headerLine(header: Header): Buffer {
  return line({ type: "session", ...header });
}

/** The latest exit codes, by session and call. dsh 0.1 logs one only as text, which output can imitate. */
const exits = new Map<string, object>();

export function noteExit({ name, callId, agent }: ToolCall, { value }: ToolResult): void {
  if (!agent || (name !== "bash" && name !== "pwsh") || value?.kind !== "foreground") return;
  const { exitCode = null, timedOut = false } = value;
  const row = { type: "turnproof/exit", data: { callId, exitCode, timedOut } };
  exits.set(`${agent.session.id} ${callId}`, row);
  const [oldest] = exits.keys();
  if (oldest !== undefined && exits.size > MAX_EXITS) exits.delete(oldest);
}

/** The call that an event is the result of, in code mode or out of it. */
function finishedCall({ data }: Event): string | undefined {
  const result = data as { subCallId?: string; message?: { source?: { callId?: string } } } | null;
  return result?.subCallId ?? result?.message?.source?.callId;
}

function lines(session: string, events: readonly Event[]): Buffer[] {
  return events.flatMap((event) => {
    const exit = exits.get(`${session} ${finishedCall(event)}`);
    return exit ? [line(exit), line(event)] : [line(event)];
  });
}

/** dsh sets a listener no time limit, so a read that hangs would hang the turn. */
async function read(ctx: Context, id: string): Promise<Log> {
  const query = ctx.get("sessionQuery");
  if (!query) throw new Error("this dsh profile has no sessionQuery service");
  const timer = new AbortController();
  const late = setTimeout(READ_TIMEOUT_MS, undefined, { signal: timer.signal }).then(() => {
    throw new Error(`dsh did not hand over the log of ${id} in ${READ_TIMEOUT_MS} ms`);
  });
  return Promise.race([query.readSession(id), late]).finally(() => timer.abort());
}

/** The whole log of another session. */
export async function wholeLog(ctx: Context, id: string): Promise<Buffer> {
  const { session, events } = await read(ctx, id);
  return Buffer.concat([headerLine(session), ...lines(id, events)]);
}

export class Transcript {
  /** Events that came since the last `take`. Undefined until the history has been asked for. */
  #live: Event[] | undefined;

  saw(event: Event): void {
    this.#live?.push(event);
  }

  /** The lines not taken before. The first time that is all of them, resumed history included. */
  async take(ctx: Context, id: string): Promise<Buffer[]> {
    if (this.#live) return lines(id, this.#live.splice(0));
    const live: Event[] = [];
    this.#live = live;
    const { session, events } = await read(ctx, id);
    const lastSeq = events.at(-1)?.seq ?? -1;
    const meanwhile = live.splice(0).filter(({ seq }) => seq > lastSeq);
    return [headerLine(session), ...lines(id, [...events, ...meanwhile])];
  }

  /** Makes the next `take` start from the top. */
  rewind(): void {
    this.#live = undefined;
  }
}
