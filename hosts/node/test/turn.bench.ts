/** Times the plugin's stops for `cargo xtask bench`, which writes the two scripts and reads the times. */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Stage } from "./stage.js";

type Step =
  | { prompt: string }
  | { tool: string; input: object; output: string; exit: number }
  | { stop: string };

function tasks(script: string): Step[][] {
  const lines = readFileSync(script, "utf8").trimEnd().split("\n");
  return lines.map((line) => JSON.parse(line) as Step[]);
}

/** Plays `steps`, and returns how many milliseconds the agent waited at its stops. */
async function play(stage: Stage, steps: readonly Step[]): Promise<number> {
  let waited = 0;
  for (const step of steps) {
    if ("prompt" in step) stage.prompt(step.prompt);
    else if ("tool" in step) stage.tool(step.tool, step.input, step.output, step.exit);
    else {
      const started = performance.now();
      await stage.stop(step.stop);
      waited += performance.now() - started;
    }
  }
  return waited;
}

async function steered(stage: Stage, task: readonly Step[]): Promise<number> {
  const waited = await play(stage, task);
  assert.match(stage.steers.pop()?.content[0]?.text ?? "no steer", /failing-check/);
  return waited;
}

test("one more turn, of a long session and of a short one", async (t) => {
  const [historyFile = "", turnsFile = "", timesFile = ""] = process.argv.slice(2);
  const [history, turns] = [tasks(historyFile), tasks(turnsFile)];
  const times = { short: [] as number[], long: [] as number[], resumed: [] as number[] };

  // With no stop before its last, the plugin meets the whole history at once, as after a resume.
  const long = new Stage(t, { id: "long" });
  const unbroken = history.flat().filter((step, at, all) => !("stop" in step) || !all[at + 1]);
  times.resumed.push(await play(long, unbroken));

  for (const [number, turn] of turns.entries()) {
    const short = new Stage(t, { id: `short-${number}` });
    await play(short, history[number] ?? []);
    times.short.push(await steered(short, turn));
    times.long.push(await steered(long, turn));
  }
  writeFileSync(timesFile, JSON.stringify(times));
});
