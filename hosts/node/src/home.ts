/**
 * The home that all hosts share, laid out as `wit/turnproof.wit` says.
 *
 * It is all synchronous, so that no abort can come between locking a stop and steering.
 */

import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Core } from "./component.js";
import { readPart } from "./files.js";

const PRIVATE = { mode: 0o600 };
export const SETTINGS_BYTES = 2 << 20;
const RECENT_LOG_BYTES = 4 << 20;
const MEMORY_BYTES = 4 << 20;
const TORN_AFTER_MS = 50;
const IDLE_MS = 30 * 24 * 60 * 60 * 1000;

/** An environment variable, trimmed. Blank counts as unset. */
export function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export function inHome(...path: string[]): string {
  return resolve(process.env.TURNPROOF_HOME || join(homedir(), ".turnproof"), ...path);
}

/** Makes the folder that is to hold `file`. */
function prepared(file: string): string {
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  return file;
}

/** The key, the state and the mail are all things that a stop can do without. */
export function textOrNothing(file: string): string {
  try {
    return readPart(file, "head", SETTINGS_BYTES).toString();
  } catch {
    return "";
  }
}

function replace(file: string, text: string): void {
  const draft = `${file}.${randomUUID()}.tmp`;
  fs.writeFileSync(prepared(draft), text, PRIVATE);
  fs.renameSync(draft, file);
}

/** What one of a project's checks remembers of its last runs. */
export function memory(key: string): Buffer {
  return readPart(inHome("checks", key), "head", MEMORY_BYTES);
}

export function remember(key: string, text: string): void {
  replace(inHome("checks", key), text);
}

/** The environment's Jev key and the key file's, as far as they exist. The first is the one in use. */
export function jevKeys(): string[] {
  const keys = [variable("TYPESAFE_API_KEY") ?? "", textOrNothing(inHome("key")).trim()];
  return keys.filter(Boolean);
}

/** Node.js cannot lock a file, so neither host does. A line that is being written soon ends. */
function endsTorn(path: string): boolean {
  for (let waited = 0; waited < TORN_AFTER_MS; waited++) {
    if (!fs.existsSync(path) || ["", "\n"].includes(readPart(path, "tail", 1).toString()))
      return false;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
  return true;
}

/** Appends each file's rows in one write, after a newline if the last writer was cut off. */
export function log(rows: readonly Core.Row[]): void {
  for (const file of new Set(rows.map((row) => row.file))) {
    const path = prepared(inHome("log", file));
    const lines = rows.filter((row) => row.file === file).map((row) => row.line);
    fs.appendFileSync(path, (endsTorn(path) ? "\n" : "") + lines.join(""), PRIVATE);
  }
}

/** The end of the log, from the start of a row. */
export function recentLog(): Buffer {
  const folder = inHome("log");
  const files = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  let recent = Buffer.alloc(0);
  for (const file of files
    .filter((name) => name.endsWith(".jsonl"))
    .sort()
    .reverse()) {
    const room = RECENT_LOG_BYTES - recent.length;
    const part = readPart(join(folder, file), "tail", room);
    recent = Buffer.concat([part, recent]);
    if (part.length === room) return recent.subarray(recent.indexOf("\n") + 1);
  }
  return recent;
}

/** Removes the folders of sessions that have long been idle. Losing one is harmless, and so is failing to. */
export async function sweep(): Promise<void> {
  const sweepOne = async (folder: string): Promise<void> => {
    const { mtimeMs } = await fs.promises.lstat(folder);
    if (Date.now() - mtimeMs > IDLE_MS) await fs.promises.rm(folder, { recursive: true });
  };
  const names = await fs.promises.readdir(inHome("sessions")).catch(() => []);
  await Promise.allSettled(names.map((name) => sweepOne(inHome("sessions", name))));
}

function nameFor(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** How an attempt to lock a stop went. It is impossible when the home cannot be written to. */
export type Lock = "ours" | "taken" | "impossible";

/** What is kept for one session between its stops. */
export class SessionFolder {
  readonly #name: string;

  constructor(sessionId: string) {
    this.#name = nameFor(sessionId);
  }

  #file(name: string): string {
    return inHome("sessions", this.#name, name);
  }

  /** The stop is taken when the plugin is installed twice, and the other copy came first. */
  lock(key: string): Lock {
    const file = this.#file(`${key}.claim`);
    try {
      fs.writeFileSync(prepared(file), "", { ...PRIVATE, flag: "wx" });
      return "ours";
    } catch {
      return fs.existsSync(file) ? "taken" : "impossible";
    }
  }

  state(): string {
    return textOrNothing(this.#file("state"));
  }

  store(state: string): void {
    replace(this.#file("state"), state);
  }

  mail(): string[] {
    return textOrNothing(this.#file("mail")).split("\n").filter(Boolean);
  }

  post(lines: readonly string[]): void {
    for (const line of lines) fs.appendFileSync(prepared(this.#file("mail")), `${line}\n`, PRIVATE);
  }

  /** Drops the first lines of the mail. More may have come while the stop was being judged. */
  dropMail(count: number): void {
    if (count === 0) return;
    const later = this.mail().slice(count);
    replace(this.#file("mail"), later.map((line) => `${line}\n`).join(""));
  }
}
