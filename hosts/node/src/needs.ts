/** Fetches or does what the component asks for. */

import { setTimeout } from "node:timers/promises";
import { runCommand } from "./command.js";
import type { Io } from "./component.js";
import { describe, isMissing } from "./errors.js";
import { readPart } from "./files.js";
import { fileInfo, runGit } from "./git.js";
import { memory } from "./home.js";
import type { Host } from "./host.js";
import { post, secret } from "./http.js";

async function bytes(read: () => Buffer | Promise<Buffer>): Promise<Io.Answer> {
  try {
    return { tag: "bytes", val: { tag: "ok", val: await read() } };
  } catch (error) {
    const why: Io.Unreadable = isMissing(error)
      ? { tag: "missing" }
      : { tag: "failed", val: describe(error) };
    return { tag: "bytes", val: { tag: "err", val: why } };
  }
}

/** Once `signal` is aborted, whatever is slow is cut short and answered as such. */
export async function answer(host: Host, need: Io.Need, signal: AbortSignal): Promise<Io.Answer> {
  switch (need.tag) {
    case "subagent-log":
      return bytes(() => host.subagentLog(need.val));
    case "file":
      return bytes(() => readPart(need.val.path, "tail", need.val.limit));
    case "file-info":
      return { tag: "file-info", val: need.val.map(fileInfo) };
    case "git":
      return bytes(() => runGit(need.val, signal));
    case "memory":
      return bytes(() => memory(need.val));
    case "command": {
      const confine = host.confine?.bind(host);
      const completion = signal.aborted ? undefined : await runCommand(need.val, signal, confine);
      return completion && !signal.aborted
        ? { tag: "command", val: completion }
        : { tag: "declined" };
    }
    case "http":
      return { tag: "http", val: await post(need.val, signal) };
    case "wait":
      await setTimeout(need.val, undefined, { signal }).catch(() => {});
      return { tag: "waited" };
    case "secret":
      return bytes(() => Buffer.from(secret(need.val) ?? ""));
  }
}
