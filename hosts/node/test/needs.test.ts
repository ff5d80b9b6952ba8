import assert from "node:assert/strict";
import { execSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { runCommand } from "../src/command.js";
import type { Io } from "../src/component.js";
import { readPart } from "../src/files.js";
import { runGit } from "../src/git.js";
import { post } from "../src/http.js";
import { scratch, serve, until } from "./stage.js";

const NEVER = new AbortController().signal;
const COMMAND = { stdin: "", timeoutMs: 60_000, limit: 1000, isConfined: false };

function check(dir: string, run: string, rest: Partial<Io.Command> = {}): Promise<Io.Completion> {
  return runCommand({ ...COMMAND, run, dir, ...rest }, NEVER);
}

test("a sandbox that is missing or does not start is no failing check", async (t) => {
  const command = { ...COMMAND, run: "exit 3", dir: scratch(t), isConfined: true };
  const behind = (program: string) => async (argv: string[]) => [program, ...argv];
  assert.deepEqual((await runCommand(command, NEVER, behind("env"))).end, {
    tag: "exited",
    val: 3,
  });
  const throws = () => Promise.reject(new Error("no backend"));
  for (const confine of [undefined, throws, behind("false"), behind("/no/such/program")])
    assert.equal((await runCommand(command, NEVER, confine)).end.tag, "no-sandbox");
});

test("a check gets its input, but not the key", async (t) => {
  const dir = scratch(t);
  process.env.TYPESAFE_API_KEY = "secret";
  const done = await check(dir, 'cat; echo "[$TYPESAFE_API_KEY]" >&2; exit 3', { stdin: "in" });
  assert.deepEqual([done.end, done.stdout, done.stderr], [{ tag: "exited", val: 3 }, "in", "[]\n"]);
});

test("only the end of a check's output is kept", async (t) => {
  assert.equal((await check(scratch(t), "seq 300000", { limit: 14 })).stdout, "299999\n300000\n");
});

test("a timeout ends the whole process tree", async (t) => {
  const leaveTheGroup = process.platform === "linux" ? "setsid" : "";
  const script = `(sleep 600 & echo $!); ${leaveTheGroup} sleep 600 & echo $!; wait`;
  const done = await check(scratch(t), script, { timeoutMs: 2000 });
  assert.deepEqual(done.end, { tag: "timed-out" });
  assert.match(done.stdout, /^\d+\n\d+\n$/);
  const ps = ["-o", "stat=", "-p", done.stdout.trim().replace("\n", ",")];
  await until(() => /^(\s*Z\S*\s*)*$/.test(spawnSync("ps", ps, { encoding: "utf8" }).stdout));
});

test("a process that a check leaves behind is not waited for", async (t) => {
  const done = await check(scratch(t), "sleep 600 & echo $!");
  assert.match(done.stdout, /^\d+\n$/);
  process.kill(Number(done.stdout));
  assert.deepEqual(done.end, { tag: "exited", val: 0 });
});

test("a check that cannot start, or is killed, broke", async (t) => {
  const dir = scratch(t);
  assert.equal((await check(join(dir, "gone"), "true")).end.tag, "broke");
  assert.equal((await check(dir, "kill -9 $$")).end.tag, "broke");
});

test("a file's end is read, and a pipe is refused", (t) => {
  const dir = scratch(t);
  writeFileSync(join(dir, "file"), "head tail");
  execSync("mkfifo pipe", { cwd: dir });
  assert.equal(readPart(join(dir, "file"), "tail", 4).toString(), "tail");
  assert.throws(() => readPart(join(dir, "pipe"), "tail", 4), /not a regular file/);
});

test("git gets its input and its variables, but not the key", async (t) => {
  scratch(t);
  process.env.TYPESAFE_API_KEY = "secret";
  process.env.REMOVED = "inherited";
  const alias = 'alias.show-all=!cat; echo "[$TYPESAFE_API_KEY] [$REMOVED] [$ADDED]"';
  const env: Io.GitCommand["env"] = [
    ["REMOVED", undefined],
    ["ADDED", "new"],
  ];
  const output = await runGit({ args: ["-c", alias, "show-all"], env, stdin: "in " }, NEVER);
  assert.equal(output.toString(), "in [] [] [new]\n");
  await assert.rejects(runGit({ args: ["no-such"], env, stdin: "" }, NEVER), /no-such/);
});

function send(t: TestContext, url: string, timeoutMs = 60_000): ReturnType<typeof post> {
  scratch(t);
  process.env.MY_KEY = "the-key";
  return post(
    { url, body: "{}", timeoutMs, credential: { tag: "variable", val: "MY_KEY" } },
    NEVER,
  );
}

test("a redirect is not followed, and the key is blanked in the reply", async (t) => {
  const url = await serve(t, ({ headers }, response) => {
    response.writeHead(307, { Location: `/${headers.authorization}` }).end(headers.authorization);
  });
  const reply = await send(t, url);
  assert.ok(reply.tag === "ok");
  assert.deepEqual([reply.val.status, reply.val.body], [307, "Bearer [redacted]"]);
  assert.equal(new Map(reply.val.headers).get("location"), "/Bearer [redacted]");
});

test("a reply is cut at a megabyte", async (t) => {
  const reply = await send(t, await serve(t, (_, response) => response.end("x".repeat(3 << 20))));
  assert.equal(reply.tag === "ok" && reply.val.body.length, 1 << 20);
});

test("a silent server times out", async (t) => {
  assert.deepEqual(await send(t, await serve(t, () => {}), 50), {
    tag: "err",
    val: { tag: "timed-out" },
  });
});
