/** A stand-in for dsh, for what the real one cannot be made to do on cue. The component is real. */

import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import type {
  Agent,
  Command,
  Context,
  Event,
  Header,
  Listeners,
  Message,
  Services,
} from "../src/dsh/api.js";
import { apply } from "../src/dsh/index.js";

interface Row {
  kind: string;
  [field: string]: unknown;
}

const TEMPORARY = tmpdir();

/** A throw-away folder, with turnproof's home inside it and no Jev settings. */
export function scratch(t: TestContext): string {
  const dir = realpathSync(mkdtempSync(join(TEMPORARY, "turnproof-")));
  const env = process.env;
  // Node reads this one from the real environment.
  env.TMPDIR = dir;
  process.env = { PATH: env.PATH, HOME: dir, TURNPROOF_HOME: join(dir, "home") };
  mkdirSync(join(dir, "home"));
  t.after(() => {
    process.env = env;
    rmSync(dir, { recursive: true });
  });
  return dir;
}

/** Serves on loopback until the test ends, and returns the URL. */
export async function serve(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function until(happened: () => boolean): Promise<void> {
  for (let tries = 0; !happened(); tries++) {
    if (tries > 3000) throw new Error(`gave up waiting for ${happened}`);
    await setTimeout(10);
  }
}

export class Stage {
  readonly dir: string;
  readonly home: string;
  readonly steers: Message[] = [];
  readonly warnings: string[] = [];
  readonly services: Partial<Services>;
  /** How often the plugin has asked for the whole log. */
  reads = 0;
  /** How often each stop reaches the plugin: twice, where it is installed twice. */
  copies = 1;
  readonly #agent: Agent;
  readonly #events: Event[] = [];
  #listeners: Partial<Listeners> = {};
  #commands: Command[] = [];
  #dispose = async (): Promise<void> => {};

  constructor(t: TestContext, overrides: Partial<Header> = {}) {
    this.dir = scratch(t);
    this.home = join(this.dir, "home");
    const header = {
      version: 4,
      id: "session-1",
      createdAt: 1,
      cwd: this.dir,
      delegationDepth: 0,
      ...overrides,
    };
    this.#agent = {
      session: { id: header.id, header },
      steer: (message) => void this.steers.push(message),
    };
    const readSession = async () => {
      this.reads++;
      return { session: header, events: [...this.#events] };
    };
    this.services = { sessionQuery: { readSession } };
    this.restart();
  }

  /** Loads the plugin afresh over the same log, as a resume does. */
  restart(): void {
    this.#listeners = {};
    this.#commands = [];
    const ctx: Context = {
      logger: { warn: (text) => void this.warnings.push(text) },
      effect: (start) => {
        this.#dispose = start();
      },
      get: (name) => this.services[name],
      inject: (_, use) =>
        use({ commands: { register: (command) => void this.#commands.push(command) } }),
      on: (name, listener) => {
        this.#listeners[name] = listener;
      },
    };
    apply(ctx);
  }

  dispose(): Promise<void> {
    return this.#dispose();
  }

  #append(type: string, data: object): void {
    const event = { type, seq: this.#events.length, time: Date.now(), data, surfaceOp: "append" };
    this.#events.push(event);
    this.#listeners["session/event"]?.(this.#agent.session, event);
  }

  prompt(text: string): void {
    const id = `prompt-${this.#events.length}`;
    this.#append("user/message", {
      id,
      role: "user",
      source: { kind: "user" },
      content: [{ type: "text", text }],
    });
  }

  tool(name: string, input: object, text: string, exitCode = 0): void {
    const callId = `call-${this.#events.length}`;
    this.#append("tool/call", { callId, name, arguments: JSON.stringify(input) });
    const value = { kind: "foreground", exitCode, timedOut: false };
    this.#listeners["tools/result"]?.({ name, callId, agent: this.#agent }, { value });
    const content = [{ type: "text", text }];
    this.#append("tool/result", {
      message: {
        role: "tool",
        source: { kind: "tool", callId },
        toolCallId: callId,
        content,
        isError: false,
      },
    });
  }

  /** A task whose tests have just failed. */
  failTheTests(): void {
    this.prompt("Make the tests pass.");
    this.tool("bash", { command: "pytest" }, "1 failed in 0.02s\n[exit code: 1]", 1);
  }

  /** The agent says `text` and tries to end its turn. Any steer then enters the log. */
  async stop(text: string, signal = new AbortController().signal): Promise<void> {
    this.#append("assistant/message", {
      message: { role: "assistant", content: [{ type: "text", text }] },
    });
    const before = this.steers.length;
    for (let copy = 0; copy < this.copies; copy++)
      await this.#listeners["agent/turn-stopping"]?.({ agent: this.#agent, signal });
    for (const steer of this.steers.slice(before)) this.#append("user/message", steer);
  }

  /** The agent begins the first step of a new turn. */
  async step(): Promise<void> {
    const step = { agent: this.#agent, step: 1, signal: new AbortController().signal };
    await this.#listeners["agent/pre-step"]?.(step, async () => ({}));
  }

  command(name: string): ReturnType<Command["handler"]> | undefined {
    return this.#commands.find((command) => command.name === name)?.handler({ agent: this.#agent });
  }

  write(file: string, text: string): void {
    writeFileSync(join(this.home, file), text);
  }

  logFiles(): string[] {
    const folder = join(this.home, "log");
    return existsSync(folder) ? readdirSync(folder).map((file) => join(folder, file)) : [];
  }

  /** The named field of each logged row of this kind. */
  logged(kind: string, field: string): unknown[] {
    const lines = this.logFiles().flatMap((file) =>
      readFileSync(file, "utf8").trimEnd().split("\n"),
    );
    const rows = lines.map((line) => JSON.parse(line) as Row);
    return rows.filter((row) => row.kind === kind).map((row) => row[field]);
  }
}
