/** The part of DeepSeek Harness that the plugin uses. dsh provides it at run time. */

export interface Header {
  /** The log's format. */
  readonly version: number;
  readonly id: string;
  readonly cwd?: string;
  readonly origin?: string;
}

export interface Event {
  readonly type: string;
  readonly seq: number;
  readonly data: unknown;
}

export interface Session {
  readonly id: string;
  readonly header: Header;
}

export interface Message {
  readonly id: string;
  readonly role: "user";
  readonly content: readonly { type: "text"; text: string }[];
  readonly source: { kind: string; plugin?: string; form: "notice"; summary: string };
}

export interface Agent {
  readonly session: Session;
  steer(message: Message): void;
}

export interface ToolCall {
  readonly name: string;
  readonly callId: string;
  readonly agent?: Agent;
}

export interface ToolResult {
  readonly value?: { kind?: string; exitCode?: number | null; timedOut?: boolean } | null;
}

export interface Log {
  readonly session: Header;
  readonly events: readonly Event[];
}

export interface Command {
  readonly name: string;
  readonly description: string;
  handler(call: { agent: Agent }): { kind: "success" | "error"; text: string };
}

/** What a step is to begin with. One that has been rejected has no messages. */
export interface StepEntry {
  readonly messages?: readonly Message[];
}

export interface Listeners {
  "agent/pre-step"(
    step: { agent: Agent; step: number; signal: AbortSignal },
    next: () => Promise<StepEntry>,
  ): Promise<StepEntry>;
  "agent/turn-stopping"(stop: { agent: Agent; signal: AbortSignal }): Promise<void>;
  "session/event"(session: Session, event: Event): void;
  "tools/result"(call: ToolCall, result: ToolResult): void;
}

export interface Services {
  commands: { register(command: Command): void };
  /** Only in the headless profile. */
  headlessStartup: object;
  /** Only in the web profile. */
  webStartup: object;
  sandbox: {
    confine(argv: string[], policy: object, signal: AbortSignal): Promise<{ argv: string[] }>;
  };
  sandboxPolicy: { resolve(of: { session: Session }): { mode: string } };
  sessionPersistence: { locate?(header: Header): { path?: string } | undefined };
  sessionQuery: { readSession(id: string): Promise<Log> };
  /** From dsh 0.2. */
  workingDirectory: { get(session: Session): string };
}

export interface Context {
  readonly logger: { warn(text: string): void };
  effect(start: () => () => Promise<void>): void;
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined;
  inject(names: ["commands"], use: (services: Pick<Services, "commands">) => void): void;
  on<Name extends keyof Listeners>(name: Name, listener: Listeners[Name]): void;
}
