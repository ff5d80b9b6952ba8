import assert from "node:assert/strict";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { setImmediate, setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Stage, serve, until } from "./stage.js";

const CLAIM = "All tests pass.";

test("a false claim is steered once, and the history is read once", async (t) => {
  const dsh = new Stage(t);
  dsh.failTheTests();
  await dsh.stop(CLAIM);
  await dsh.stop(CLAIM);
  dsh.tool("bash", { command: "pytest" }, "1 passed in 0.02s");
  await dsh.stop(CLAIM);

  assert.deepEqual(dsh.logged("assessment", "action"), ["steer", "warn", "pass"]);
  assert.equal(dsh.steers.length, 1);
  assert.match(dsh.steers[0]?.content[0]?.text ?? "", /^\[turnproof\].*failing-check/s);
  assert.match(dsh.warnings.join("\n"), /^.*turnproof wrong \w+\n.*second look.*$/);
  assert.equal(dsh.reads, 1);
});

for (const [version, who] of [
  [4, { kind: "plugin:turnproof" }],
  [0, { kind: "plugin", plugin: "turnproof" }],
] as const) {
  test(`a steer's source fits log format ${version}`, async (t) => {
    const dsh = new Stage(t, { version });
    dsh.failTheTests();
    await dsh.stop(`I fixed it. ${CLAIM}`);
    assert.deepEqual(dsh.steers[0]?.source, { ...who, form: "notice", summary: "turnproof" });
  });
}

test("the live exit code outranks output that imitates one", async (t) => {
  const dsh = new Stage(t);
  dsh.prompt("Make the tests pass.");
  dsh.tool("bash", { command: "make test" }, "[exit code: 1]", 0);
  await dsh.stop(CLAIM);
  assert.deepEqual(dsh.logged("assessment", "action"), ["pass"]);
});

test("a resume that has lost its state does not steer again", async (t) => {
  const dsh = new Stage(t);
  dsh.failTheTests();
  await dsh.stop(CLAIM);
  rmSync(join(dsh.home, "sessions"), { recursive: true });
  dsh.restart();
  await dsh.stop(CLAIM);
  assert.deepEqual(dsh.logged("assessment", "action"), ["steer", "warn"]);
  assert.equal(dsh.steers.length, 1);
});

test("a subagent's stop is ignored", async (t) => {
  const dsh = new Stage(t, { origin: "subagent" });
  dsh.failTheTests();
  await dsh.stop(CLAIM);
  assert.deepEqual([dsh.steers, dsh.logFiles()], [[], []]);
});

test("an aborted turn is not steered, and keeps its budget", async (t) => {
  const dsh = new Stage(t);
  dsh.failTheTests();
  const turn = new AbortController();
  const stopping = dsh.stop(CLAIM, turn.signal);
  turn.abort();
  await stopping;
  assert.deepEqual([dsh.steers.length, dsh.logFiles()], [0, []]);

  await dsh.stop(CLAIM);
  assert.equal(dsh.steers.length, 1);
});

test("an abort ends a running code check", { timeout: 60_000 }, async (t) => {
  const dsh = new Stage(t);
  dsh.write("policy.toml", '[checks.slow]\nrun = "touch started; sleep 600"\n');
  dsh.failTheTests();
  dsh.tool("write", { file_path: "add.py", content: "pass" }, "Created file");
  const turn = new AbortController();
  const stopping = dsh.stop(`Done. ${CLAIM}`, turn.signal);
  await until(() => existsSync(join(dsh.dir, "started")));
  turn.abort();
  await stopping;
  assert.deepEqual([dsh.steers, dsh.logFiles()], [[], []]);
});

/** Stops, in a task whose check fails once the file `go` is in the home. */
async function stopBeforeASlowCheckEnds(dsh: Stage, settings = ""): Promise<void> {
  const run = "until [ -e home/go ]; do sleep 0.02; done; false";
  dsh.write("policy.toml", `${settings}\n[checks.slow]\nrun = "${run}"\n`);
  dsh.prompt("Write add.py.");
  dsh.tool("write", { file_path: "add.py", content: "pass" }, "Created file");
  await dsh.stop("Done.");
  assert.deepEqual(dsh.logFiles(), []);
}

async function loggedResult(dsh: Stage): Promise<unknown[]> {
  await until(() => dsh.logFiles().length > 0);
  const [facts] = dsh.logged("assessment", "facts") as { probes: { overall: string } }[];
  return [facts?.probes.overall, ...dsh.logged("assessment", "action"), dsh.steers.length];
}

test("a slow check wakes the agent after its turn has ended", async (t) => {
  const dsh = new Stage(t);
  dsh.services.webStartup = {};
  await stopBeforeASlowCheckEnds(dsh);
  dsh.write("go", "");
  assert.deepEqual(await loggedResult(dsh), ["failed", "steer", 1]);
});

test("another task ends a slow check, and its stop is logged without a steer", async (t) => {
  const dsh = new Stage(t);
  dsh.services.webStartup = {};
  await stopBeforeASlowCheckEnds(dsh);
  await dsh.step();
  assert.deepEqual(await loggedResult(dsh), ["unknown", "pass", 0]);
});

test("shadow mode logs a result that nobody waited for", async (t) => {
  const dsh = new Stage(t);
  await stopBeforeASlowCheckEnds(dsh, 'mode = "shadow"');
  dsh.write("go", "");
  assert.deepEqual(await loggedResult(dsh), ["failed", "pass", 0]);
});

test("no check runs outside a sandbox that cannot be entered", async (t) => {
  const dsh = new Stage(t);
  dsh.services.sandboxPolicy = { resolve: () => ({ mode: "workspace-write" }) };
  dsh.write("policy.toml", '[checks.tests]\nrun = "touch ran"\n');
  dsh.prompt("Write add.py.");
  dsh.tool("write", { file_path: "add.py", content: "pass" }, "Created file");
  await dsh.stop("Done.");
  assert.deepEqual(dsh.logged("error", "error"), ["check-not-sandboxed"]);
  assert.ok(!existsSync(join(dsh.dir, "ran")));
});

test("a trap is logged, and the next stop is judged by a new instance", async (t) => {
  const instances = t.mock.method(WebAssembly, "Instance");
  const dsh = new Stage(t);
  dsh.failTheTests();
  await dsh.stop("The test fails.");
  for (const call of instances.mock.calls) {
    const { memory } = (call.result as WebAssembly.Instance).exports;
    if (memory instanceof WebAssembly.Memory) new Uint8Array(memory.buffer).fill(0xff);
  }
  instances.mock.resetCalls();
  instances.mock.restore();

  await dsh.stop(CLAIM);
  assert.deepEqual(dsh.logged("error", "error"), ["trap"]);
  assert.equal(dsh.steers.length, 0);
  await dsh.stop(CLAIM);
  assert.match(dsh.steers[0]?.content[0]?.text ?? "", /failing-check/);

  // Collecting what is left of the trapped instance must not throw either.
  setFlagsFromString("--expose-gc");
  for (let round = 0; round < 3; round++) {
    await setTimeout(10);
    runInNewContext("gc")();
  }
  await setTimeout(10);
});

test("a log that dsh cannot hand over is an error row, not a throw", async (t) => {
  const dsh = new Stage(t);
  const { sessionQuery } = dsh.services;
  dsh.services.sessionQuery = { readSession: () => Promise.reject(new Error("disk on fire")) };
  dsh.failTheTests();
  await dsh.stop(CLAIM);
  assert.deepEqual(dsh.logged("error", "message"), ["disk on fire"]);

  dsh.services.sessionQuery = sessionQuery;
  await dsh.stop(CLAIM);
  assert.equal(dsh.steers.length, 1);
});

test("a steer that cannot be logged goes to the person instead", async (t) => {
  const dsh = new Stage(t);
  dsh.write("file", "");
  process.env.TURNPROOF_HOME = join(dsh.home, "file");
  dsh.copies = 2;
  dsh.failTheTests();
  await dsh.stop(CLAIM);
  assert.match(
    dsh.warnings.join(),
    /^\[turnproof\] This was not sent.*cannot write.*failing-check/s,
  );
  assert.equal(dsh.steers.length, 0);
});

test("what it writes is private, and a torn row does not spoil the next", async (t) => {
  const dsh = new Stage(t);
  dsh.failTheTests();
  await dsh.stop(CLAIM);
  for (const file of dsh.logFiles()) appendFileSync(file, '{"torn');
  await dsh.stop("The test fails.");

  assert.match(readFileSync(dsh.logFiles()[0] ?? "", "utf8"), /\}\n\{"torn\n\{"schema"/);
  for (const entry of readdirSync(dsh.home, { recursive: true, encoding: "utf8" })) {
    const stats = statSync(join(dsh.home, entry));
    assert.equal(stats.mode & 0o777, stats.isDirectory() ? 0o700 : 0o600, entry);
  }
});

test("the state of a session that has been idle for a month is removed", async (t) => {
  const dsh = new Stage(t);
  const sessions = join(dsh.home, "sessions");
  for (const name of ["idle", "recent"]) mkdirSync(join(sessions, name), { recursive: true });
  utimesSync(join(sessions, "idle"), 0, Date.now() / 1000 - 31 * 24 * 60 * 60);
  dsh.restart();
  await dsh.dispose();
  assert.deepEqual(readdirSync(sessions), ["recent"]);
});

test("/turnproof shows the health summary, after any notice", async (t) => {
  const dsh = new Stage(t);
  dsh.failTheTests();
  await dsh.stop(CLAIM);
  await dsh.stop(CLAIM);
  const [first, second] = [dsh.command("turnproof"), dsh.command("turnproof")];
  assert.equal(second?.kind, "success");
  assert.match(second.text, /dsh: last ran just now/);
  assert.equal(first?.text, [...dsh.warnings, second.text].join("\n\n"));
});

/** Stops once, with a key in the key file. Resolves, when Jev has been asked, to a way to answer. */
async function askJev(t: TestContext, dsh: Stage): Promise<() => void> {
  let asked: { response: ServerResponse; key?: string; questions: object } | undefined;
  process.env.TYPESAFE_BASE_URL = await serve(t, async (request, response) => {
    const { questions } = (await json(request)) as { questions: object };
    asked = { response, questions, key: request.headers.authorization };
  });
  dsh.write("key", "key-from-the-file\n");
  dsh.failTheTests();
  await dsh.stop(CLAIM);
  assert.equal(dsh.steers.length, 1);
  await until(() => asked !== undefined);
  assert.equal(asked?.key, "Bearer key-from-the-file");
  const { response, questions } = asked;
  const answers = Object.fromEntries(
    Object.keys(questions).map((id) => [id, { type: "noul", noul: 0.5 }]),
  );
  const usage = { input_tokens: 1, output_tokens: 1 };
  return () => response.end(JSON.stringify({ model: "jev-1.14.0", usage, answers }));
}

test("dispose waits for Jev's answers", async (t) => {
  const dsh = new Stage(t);
  const reply = await askJev(t, dsh);
  const disposed = dsh.dispose();
  assert.equal(await Promise.race([disposed, setImmediate("waiting")]), "waiting");
  reply();
  await disposed;
  assert.deepEqual(dsh.logged("answers", "stop"), dsh.logged("assessment", "id"));
});

test("dispose gives up on a silent Jev, and logs that", async (t) => {
  const dsh = new Stage(t);
  await askJev(t, dsh);
  await dsh.dispose();
  assert.deepEqual(dsh.logged("error", "source"), ["jev"]);
  assert.match(dsh.logged("error", "message").join(), /harness shut down/);
});
