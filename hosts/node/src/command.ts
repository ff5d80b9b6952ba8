/** Runs a policy's code check. */

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import type { Io } from "./component.js";
import { describe } from "./errors.js";

const WINDOWS = process.platform === "win32";
/** How long to go on reading after the shell has exited. A process that it left may hold the pipes. */
const DRAIN_MS = 200;

function keepTail(stream: Readable, limit: number): () => string {
  let tail = Buffer.alloc(0);
  stream.on("data", (chunk: Buffer) => {
    const all = Buffer.concat([tail, chunk]);
    tail = all.subarray(Math.max(0, all.length - limit));
  });
  return () => tail.toString();
}

/** The process and, where `/proc` shows them, its descendants. Some may have left its group. */
function tree(pid: number): number[] {
  try {
    const threads = readdirSync(`/proc/${pid}/task`);
    const lists = threads.map((thread) =>
      readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8"),
    );
    return [pid, ...(lists.join(" ").match(/\d+/g) ?? []).map(Number).flatMap(tree)];
  } catch {
    return [pid];
  }
}

function killTree({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  if (WINDOWS) {
    spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    return;
  }
  for (const target of tree(pid).flatMap((member) => [-member, member])) {
    try {
      process.kill(target, "SIGKILL");
    } catch {
      // It has already ended, or leads no group.
    }
  }
}

export async function runCommand(command: Io.Command, signal: AbortSignal): Promise<Io.Completion> {
  const started = performance.now();
  const { TYPESAFE_API_KEY: _, ...inherited } = process.env;
  const nested = { TURNPROOF_NESTED: "1", GEMINI_CLI_TURNPROOF_NESTED: "1" };
  const env = { ...inherited, ...nested, TURNPROOF_BASE: command.base ?? "HEAD" };
  // Detached, the shell leads a process group, which one signal can end.
  const child = spawn(command.run, { cwd: command.dir, env, shell: true, detached: !WINDOWS });
  const stdout = keepTail(child.stdout, command.limit);
  const stderr = keepTail(child.stderr, command.limit);
  // A check need not read its input.
  child.stdin.on("error", () => {}).end(command.stdin);

  let cutShort: Io.End | undefined;
  const cut = (why: Io.End): void => {
    cutShort ??= why;
    killTree(child);
  };
  const onAbort = (): void => cut({ tag: "broke", val: "the turn was cancelled" });
  signal.addEventListener("abort", onAbort);
  let timer = setTimeout(cut, command.timeoutMs, { tag: "timed-out" });

  const end = await new Promise<Io.End>((resolve) => {
    child.on("error", (error) => resolve({ tag: "broke", val: describe(error) }));
    child.on("exit", (code, killedBy) => {
      const end: Io.End =
        code === null
          ? { tag: "broke", val: `ended by ${killedBy}` }
          : { tag: "exited", val: code | 0 };
      clearTimeout(timer);
      timer = setTimeout(resolve, DRAIN_MS, end);
      child.on("close", () => resolve(end));
    });
  });
  clearTimeout(timer);
  signal.removeEventListener("abort", onAbort);
  child.stdout.destroy();
  child.stderr.destroy();
  const elapsedMs = Math.round(performance.now() - started);
  return { end: cutShort ?? end, stdout: stdout(), stderr: stderr(), elapsedMs };
}
