/** Git facts from the `git` program. They must equal those that the CLI gets from libgit2. */

import { execFile } from "node:child_process";
import { lstatSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { promisify } from "node:util";
import type { Io } from "./component.js";
import { describe } from "./errors.js";
import { readPart, realPath } from "./files.js";

const MAX_FILES = 200;
const MAX_CHANGED = 1000;
const MAX_VERSIONS = 100;
const MAX_VERSION_BYTES = 256 << 10;
/** File systems keep coarser time than transcripts do. */
const CLOCK_SLACK_MS = 50n;
const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 64 << 20;
const STATUS = [
  "status",
  "--porcelain=v2",
  "-z",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignore-submodules=all",
];
/** For each kind of entry in that format, how many fields stand before the path. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

/** Runs git with each setting in `unset` made empty. */
async function git(
  dir: string,
  args: string[],
  signal: AbortSignal,
  unset: string[] = [],
): Promise<string> {
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, TYPESAFE_API_KEY, ...inherited } = process.env;
  const env = { ...inherited, LC_ALL: "C", TURNPROOF_EMPTY: "" };
  const settings = unset.map((name) => `--config-env=${name}=TURNPROOF_EMPTY`);
  const all = ["-C", dir, "--no-optional-locks", "--literal-pathspecs", ...settings, ...args];
  const options = { env, signal, timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
  try {
    return (await promisify(execFile)("git", all, options)).stdout;
  } catch (error) {
    throw new Error((error as { stderr?: string }).stderr?.trim() || describe(error));
  }
}

/** The settings that make `git status` run a program. The agent can write them, and we are outside its sandbox. */
async function programSettings(root: string, signal: AbortSignal): Promise<string[]> {
  const names = (await git(root, ["config", "--list", "--name-only", "-z"], signal)).split("\0");
  return ["core.fsmonitor", ...names.filter((name) => name.startsWith("filter."))];
}

/** Pairs each path that lies in the repository with git's name for it. */
function gitNames(root: string, paths: string[]): [path: string, name: string][] {
  return [...new Set(paths)].flatMap((path) => {
    // The file itself may be a link, which git tracks as such.
    const parts = relative(root, join(realPath(dirname(path)), basename(path))).split(sep);
    const name = parts.join("/");
    return name === "" || parts[0] === ".." || isAbsolute(name) ? [] : [[path, name]];
  });
}

function parseStatus(entries: string[]): Map<string, Io.GitStatus> {
  const statuses = new Map<string, Io.GitStatus>();
  for (const entry of entries) {
    const fields = entry.split(" ");
    const before = FIELDS_BEFORE_PATH[fields[0] ?? ""];
    // A trailing slash marks a repository inside this one.
    if (before === undefined || entry.endsWith("/")) continue;
    const name = fields.slice(before).join(" ");
    // A file that was removed from the index alone is listed again as untracked, which stands.
    statuses.set(name, fields[0] === "?" ? "untracked" : "changed");
  }
  return statuses;
}

function born(path: string): bigint | undefined {
  return lstatSync(path, { bigint: true, throwIfNoEntry: false })?.birthtimeMs || undefined;
}

interface Move {
  readonly id: string;
  readonly isBefore: boolean;
  readonly isCommit: boolean;
}

/** HEAD's reflog, latest first. A move is before `since` if it was made in an earlier second. */
async function moves(root: string, since: bigint, signal: AbortSignal): Promise<Move[]> {
  const format = ["--date=unix", "--format=%H %gd %gs", "--no-show-signature"];
  const log = await git(root, ["log", "--walk-reflogs", ...format], signal).catch(() => "");
  return [...log.matchAll(/^(\w+) \S*\{(\d+)\} (commit)?/gm)].map(
    ([, id = "", time = 0, commit]) => ({
      id,
      isBefore: BigInt(time) < since / 1000n,
      isCommit: commit !== undefined,
    }),
  );
}

/** The files of the commits made since then. A checkout, a pull or a merge brings in other people's. */
async function committedHere(root: string, log: Move[], signal: AbortSignal): Promise<Set<string>> {
  const files = new Set<string>();
  for (const { id } of log.filter((it) => it.isCommit && !it.isBefore)) {
    const list = ["diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", id];
    for (const name of (await git(root, list, signal)).split("\0")) files.add(name);
  }
  return files;
}

async function history(
  root: string,
  { commits, since, listChanged, withVersions }: Io.HistoryQuery,
  head: string | undefined,
  unset: string[],
  signal: AbortSignal,
): Promise<Io.History> {
  const ask = (...args: string[]): Promise<string | undefined> =>
    git(root, args, signal, unset).catch(() => undefined);
  const ahead = await ask("rev-list", "--count", "@{upstream}..HEAD");
  // Listing the objects that begin with an id never fetches one, as naming it may.
  const known = await Promise.all(commits.map((id) => ask("rev-parse", `--disambiguate=${id}`)));
  const log = since === undefined ? [] : await moves(root, since, signal);
  const start = log.find((it) => it.isBefore) ?? log.at(-1);
  const base = since === undefined ? undefined : (start?.id ?? head);
  const changed = new Set<string>();
  if (listChanged && since !== undefined) {
    const dirty = parseStatus((await git(root, STATUS, signal, unset)).split("\0"));
    for (const name of dirty.keys()) {
      const file = lstatSync(join(root, name), { bigint: true, throwIfNoEntry: false });
      if (!file || file.mtimeMs >= since - CLOCK_SLACK_MS) changed.add(name);
    }
    const committed = base && (await ask("diff-tree", "-r", "-z", "--name-only", base, "HEAD"));
    const own = await committedHere(root, log, signal);
    for (const name of committed?.split("\0") ?? []) if (name && own.has(name)) changed.add(name);
  }
  const names = [...changed].sort().slice(0, MAX_CHANGED);
  const versions: Io.Versions[] = [];
  for (const path of withVersions ? names.slice(0, MAX_VERSIONS) : []) {
    const file = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (file && (!file.isFile() || file.size > MAX_VERSION_BYTES)) continue;
    const before = (base && (await ask("cat-file", "blob", `${base}:${path}`))) ?? "";
    const after = file ? readPart(join(root, path), "head", MAX_VERSION_BYTES).toString() : "";
    if (Buffer.byteLength(before) <= MAX_VERSION_BYTES) versions.push({ path, before, after });
  }
  return {
    ahead: ahead === undefined ? undefined : Number(ahead),
    missing: commits.filter((_, n) => known[n] === ""),
    base,
    changed: names,
    versions,
  };
}

async function repository(
  { dir, paths, history: query }: Io.GitQuery,
  signal: AbortSignal,
): Promise<Io.Repository> {
  const root = (await git(dir, ["rev-parse", "--show-toplevel"], signal)).slice(0, -1);
  const asked = paths && gitNames(root, paths);
  // No pathspec would mean the whole tree. ".git" matches nothing.
  const pathspecs = asked ? [".git", ...asked.map(([, name]) => name)] : [];
  const unset = await programSettings(root, signal);
  const entries = (await git(root, [...STATUS, "--", ...pathspecs], signal, unset)).split("\0");

  const header = (key: string, none: string): string | undefined => {
    const value = entries.find((entry) => entry.startsWith(`# ${key} `))?.split(" ")[2];
    return value === none ? undefined : value;
  };
  const statuses = parseStatus(entries);
  const files = (asked ?? [...statuses.keys()].map((name) => [name, name] as const))
    .flatMap(([path, name]) => {
      const status = statuses.get(name);
      return status ? [{ path, name, status, order: Buffer.from(path) }] : [];
    })
    .sort((a, b) => Buffer.compare(a.order, b.order))
    .slice(0, MAX_FILES)
    .map(({ path, name, status }) => ({
      path,
      status,
      born: status === "untracked" ? born(join(root, name)) : undefined,
    }));
  const head = header("branch.oid", "(initial)");
  return {
    branch: header("branch.head", "(detached)"),
    head,
    files,
    history: query && (await history(root, query, head, unset, signal)),
  };
}

export async function gitFacts(query: Io.GitQuery, signal: AbortSignal): Promise<Io.Git> {
  try {
    return { tag: "known", val: await repository(query, signal) };
  } catch (error) {
    const why = describe(error);
    // Without the bracket, git is speaking of a `.git` file that leads nowhere.
    return why.includes("not a git repository (")
      ? { tag: "not-a-repository" }
      : { tag: "failed", val: why };
  }
}
