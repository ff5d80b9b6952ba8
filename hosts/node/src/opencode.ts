/** The OpenCode plugin. OpenCode awaits no stop, so a steer is a new prompt to an idle session. */

import { Background } from "./background.js";
import { describe } from "./errors.js";
import { sweep, variable } from "./home.js";
import { type Host, line, type Options, RowCursor } from "./host.js";
import { Supervisor } from "./supervisor.js";

/** Each has an instance of the component, and a server may outlive many sessions. */
const MAX_SESSIONS = 8;

interface Info {
  readonly id: string;
  readonly parentID?: string;
  readonly directory?: string;
  readonly role?: string;
  readonly agent?: string;
  readonly model?: object;
  readonly variant?: string;
}

interface Row {
  readonly info: Info;
}

type Reply<Data> = Promise<{ data?: Data; error?: unknown }>;
type About = { path: { id: string } };

/** The part of OpenCode's client that is used. */
interface Client {
  session: {
    get(request: About): Reply<Info>;
    messages(request: About): Reply<Row[]>;
    promptAsync(request: About & { body: object }): Reply<unknown>;
  };
  tui: { showToast(request: { body: object }): Reply<unknown> };
}

interface Event {
  readonly type: string;
  readonly properties: { sessionID?: string; status?: { type: string } };
}

interface Handlers {
  event?(input: { event: Event }): Promise<void>;
  dispose?(): Promise<void>;
}

async function data<Data>(request: Reply<Data>): Promise<Data> {
  const reply = await request;
  if (reply.error) throw new Error(`OpenCode answered ${JSON.stringify(reply.error)}`);
  return reply.data as Data;
}

/** A session in the form of an export's header, and then a message a row. */
async function rowsOf(client: Client, id: string): Promise<Row[]> {
  const header = { info: await data(client.session.get({ path: { id } })), messages: [] };
  return [header, ...(await data(client.session.messages({ path: { id } })))];
}

/** `opencode run` exits once the session is idle, and would leave a steer unanswered. */
function isOneShot(): boolean {
  return process.argv.includes("run");
}

class Session implements Host {
  readonly harness = "opencode";
  readonly sessionId: string;
  readonly restraint: Host["restraint"];
  readonly wake: Host["wake"];
  readonly #client: Client;
  readonly #directory: string;
  readonly #supervisor: Supervisor;
  readonly #cursor = new RowCursor();
  #rows: Row[] = [];

  constructor(client: Client, info: Info, options: Options, background: Background) {
    this.sessionId = info.id;
    this.restraint = options.shadow ? "shadow" : isOneShot() ? "warn" : undefined;
    this.wake = isOneShot() ? undefined : (steer) => this.#prompt(steer);
    this.#client = client;
    this.#directory = info.directory ?? ".";
    this.#supervisor = new Supervisor(this, background);
  }

  wentOn(): void {
    this.#supervisor.sessionWentOn();
  }

  stopping(shutdown: AbortSignal): Promise<void> {
    return this.#supervisor.stop(shutdown, (steer) => this.#prompt(steer));
  }

  #prompt(text: string): void {
    // Without these, the steer would switch the session to the default agent and model.
    const prompt = this.#rows.findLast(({ info }) => info.role === "user");
    const { agent, model, variant } = prompt?.info ?? {};
    const body = { agent, model, variant, parts: [{ type: "text", text, synthetic: true }] };
    data(this.#client.session.promptAsync({ path: { id: this.sessionId }, body })).catch((error) =>
      this.tell(`[turnproof] The agent could not be sent back: ${describe(error)}`),
    );
  }

  folders(): [string, string] {
    return [this.#directory, this.#directory];
  }

  transcriptPath(): undefined {}

  async rows(fromTop: boolean): ReturnType<Host["rows"]> {
    this.#rows = await rowsOf(this.#client, this.sessionId);
    return this.#cursor.take(this.#rows, ({ info }) => info.id, fromTop);
  }

  async subagentLog(id: string): Promise<Buffer> {
    return Buffer.concat((await rowsOf(this.#client, id)).map(line));
  }

  tell(message: string): void {
    if (isOneShot()) process.stderr.write(`${message}\n`);
    else this.#client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  }
}

export function attach({ client }: { client: Client }, options: Options): Handlers {
  // turnproof started this OpenCode, as a judge or a check. Judging its stop would start another.
  if (variable("TURNPROOF_NESTED")) return {};
  const background = new Background();
  const sessions = new Map<string, Session>();
  /** Under `opencode run`, which waits for their checks before it exits. */
  const stops: Promise<void>[] = [];

  const judge = async (id: string, shutdown: AbortSignal): Promise<void> => {
    const info = await data(client.session.get({ path: { id } }));
    // A subagent's work is judged at its parent's stop.
    if (info.parentID) return;
    const session = sessions.get(id) ?? new Session(client, info, options, background);
    sessions.set(id, session);
    for (const old of [...sessions.keys()].slice(0, -MAX_SESSIONS)) sessions.delete(old);
    await session.stopping(shutdown);
  };

  background.start(sweep);
  return {
    async event({ event: { type, properties } }) {
      const id = properties?.sessionID;
      if (id && properties.status?.type === "busy") sessions.get(id)?.wentOn();
      if (!id || type !== "session.idle") return;
      background.start((shutdown) => {
        const judged = judge(id, shutdown).catch(() => {});
        if (isOneShot()) stops.push(judged);
        return judged;
      });
    },
    async dispose() {
      if (!isOneShot()) for (const session of sessions.values()) session.wentOn();
      await Promise.all(stops);
      await background.flush();
    },
  };
}
