/** Runs a policy's command, within a time limit and in bounded memory. */

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import type { Io } from "./component.js";
import { describe } from "./errors.js";
import type { Host } from "./host.js";

const WINDOWS = process.platform === "win32";
/** How long to go on reading after the shell has exited. A process that it left may hold the pipes. */
const DRAIN_MS = 200;

function keepTail(stream: Readable, limit: number): () => string {
  let [chunks, length]: [Buffer[], number] = [[], 0];
  const tail = (): Buffer => Buffer.concat(chunks).subarray(Math.max(0, length - limit));
  stream.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    length += chunk.length;
    // Cutting at every chunk would copy megabytes for each line that a test prints.
    if (length > 2 * limit) [chunks, length] = [[tail()], limit];
  });
  return () => tail().toString();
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

export async function runCommand(
  command: Io.Command,
  signal: AbortSignal,
  confine?: Host["confine"],
): Promise<Io.Completion> {
  if (!command.isConfined) return run(command, signal);
  const refused = { end: { tag: "no-sandbox" }, stdout: "", stderr: "", elapsedMs: 0 } as const;
  if (!confine || WINDOWS) return refused;
  const runInside = async (line: string): Promise<Io.Completion> => {
    // A sandbox may start its program in another folder.
    const shell = ["/bin/sh", "-c", 'cd "$0" && exec /bin/sh -c "$1"', command.dir, line];
    return run(command, signal, await confine(shell, signal));
  };
  try {
    // A sandbox that cannot start exits 1, as failing tests do. So it is first tried on a command
    // that cannot fail.
    const { end, stderr } = await runInside("exit 0");
    const starts = end.tag === "exited" && end.val === 0;
    return starts ? await runInside(command.run) : { ...refused, stderr };
  } catch (error) {
    return { ...refused, stderr: describe(error) };
  }
}

/** Runs `argv`, or without it the command's line in the system's shell. */
async function run(
  command: Io.Command,
  signal: AbortSignal,
  argv?: string[],
): Promise<Io.Completion> {
  signal.throwIfAborted();
  const started = performance.now();
  const { TYPESAFE_API_KEY: _, ...inherited } = process.env;
  const nested = { TURNPROOF_NESTED: "1", GEMINI_CLI_TURNPROOF_NESTED: "1" };
  const env = { ...inherited, ...nested, TURNPROOF_BASE: command.base ?? "HEAD" };
  // Detached, the shell leads a process group, which one signal can end.
  const options = { cwd: command.dir, env, shell: !argv, detached: !WINDOWS };
  const [program = command.run, ...args] = argv ?? [];
  const child = spawn(program, args, options);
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
