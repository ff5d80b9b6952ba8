/** Finds the files that a policy is made from. */

import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Core } from "./component.js";
import { describe, isMissing } from "./errors.js";
import { readPart } from "./files.js";
import { inHome, SETTINGS_BYTES, textOrNothing } from "./home.js";

function ancestors(dir: string): string[] {
  return dirname(dir) === dir ? [dir] : [dir, ...ancestors(dirname(dir))];
}

function found(role: Core.Role, path: string, val: Uint8Array): Core.SettingsFile[] {
  return [{ role, path, content: { tag: "ok", val } }];
}

function file(role: Core.Role, path: string): Core.SettingsFile[] {
  try {
    return found(role, path, readPart(path, "head", SETTINGS_BYTES));
  } catch (error) {
    return isMissing(error) && !isLink(path)
      ? []
      : [{ role, path, content: { tag: "err", val: describe(error) } }];
  }
}

/** A link that leads nowhere is a file that cannot be read. */
function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** Anybody can write a `.git` file, so it counts only if the repository names it in return. */
function worktree(dir: string): Core.SettingsFile[] {
  const follow = (folder: string, name: string): string => {
    const text = readPart(join(folder, name), "head", 8192).toString();
    return realpathSync(resolve(folder, text.replace(/^gitdir:/, "").trim()));
  };
  try {
    const [path, entry] = [join(dir, ".git"), follow(dir, ".git")];
    const isLinked = basename(dirname(entry)) === "worktrees" && follow(entry, "gitdir") === path;
    return isLinked ? found("project", path, Buffer.from(dirname(dirname(entry)))) : [];
  } catch {
    return [];
  }
}

/** The settings files that exist for a session that has been in `dirs`, which are real paths. */
export function settings(dirs: readonly string[]): Core.SettingsFile[] {
  const above = [...new Set(dirs.flatMap(ancestors))].sort();
  const policies = above.flatMap((dir) => file("project", join(dir, ".turnproof.toml")));
  const key = inHome("key");
  return [
    ...file("user", inHome("policy.toml")),
    ...policies,
    ...(policies.length > 0 ? above.flatMap(worktree) : []),
    ...(textOrNothing(key).trim() ? found("user", key, new Uint8Array()) : []),
    ...file("switches", inHome("switches.json")),
  ];
}
