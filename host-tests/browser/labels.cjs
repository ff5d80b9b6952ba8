// A label or a note lands on the stop that was seen, and is never lost. `review.cjs` plays these.

const assert = require("node:assert/strict");
const { writeFileSync } = require("node:fs");
const { listed, logged, run, serve } = require("./stage.cjs");

const labels = () => JSON.parse(run("report", "--json")).labels;
const opinion = (id) => [logged(id).label, logged(id).note];
const noteReads = (page, text) =>
  page.waitForFunction((text) => document.querySelector("#note").value === text, text);

module.exports = {
  async "one gesture gives one label"({ page, open, press, stop }) {
    await open("search=cart");
    await stop.leave(() => page.click("[data-label=done]"));
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await press("Space");
    await page.focus("[data-label=unsure]");
    await stop.leave(() => page.keyboard.down("Enter"));
    await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");

    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    await page.route("**/api/label", (route) => held.then(() => route.continue()));
    await stop.leave(async () => {
      for (const key of "nndu") await press(key);
      release();
    });
    await stop.leave(() => press("j"));
    assert.deepEqual(labels(), { done: 1, "not-done": 1, unsure: 1 });
  },

  async "a note stays with its stop, and outlasts a failed save"(tab) {
    const { page, open, note, press, sees, stop } = tab;
    await open("search=cart");
    await note("no doubt");
    const noted = await stop.leave(() => press("j"));
    const next = await stop.leave(() => press("d"));
    assert.deepEqual([logged(noted).note, logged(noted).label], ["no doubt", null]);
    assert.deepEqual([logged(next).note, logged(next).label], [null, "done"]);

    await stop.leave(() => press("k"));
    await page.route("**/api/label", (route) => route.abort());
    await note("kept");
    await sees("#unsaved", "has gone");
    await page.unrouteAll();
    await stop.leave(() => press("k"));
    assert.equal(await page.inputValue("#note"), "no doubt");
    await note(" at all");
    await stop.leave(() => press("n"));
    await page.waitForSelector("#unsaved", { state: "hidden" });
    assert.deepEqual([logged(noted).note, logged(next).note], ["no doubt at all", "kept"]);
    assert.deepEqual([logged(noted).label, logged(next).label], ["not-done", "done"]);
  },

  async "undo takes back only the page's own label"({ open, press, sees, stop }) {
    await open("search=cart");
    run("label", await stop.id(), "unsure");
    const first = await stop.leave(() => press("d"));
    const second = await stop.leave(() => press("d"));
    run("label", second, "not-done");
    await press("z");
    await sees("#toast.bad", "labelled elsewhere");
    await stop.leave(() => press("z"));
    assert.deepEqual([logged(first).label, logged(second).label], ["unsure", "not-done"]);
  },

  async "a double tap labels one stop, and so do many taps"({ page, open, sees, stop }) {
    await open("search=tax");
    for (const keys of ["dd", "nn", "dn", "uuuuuuuu", "jd"]) {
      const before = listed("--label=any").length;
      // The page makes the taps, since a busy machine would stretch the gaps between ours.
      await page.evaluate(async (keys) => {
        const [pane, start] = [document.querySelector("#stop"), performance.now()];
        for (const [n, key] of [...keys].entries()) {
          const tap = new KeyboardEvent("keydown", { key, bubbles: true });
          pane.dispatchEvent(Object.defineProperty(tap, "timeStamp", { value: start + n * 100 }));
          await new Promise((resolve) => setTimeout(resolve, 100));
        }
      }, keys);
      await stop.glance();
      await page.waitForSelector("#actions:not(.pending)");
      assert.equal(listed("--label=any").length - before, keys === "jd" ? 0 : 1, keys);
    }
    await sees("#progress", /^4 of/);
  },

  async "while the server hangs, a label is pending and a note stays with the stop on screen"(tab) {
    const { page, open, press, sees, server, stop } = tab;
    await open("search=tax");
    for (const [key, label] of [
      ["n", "not-done"],
      ["j", null],
    ]) {
      const id = await stop.id();
      server.hang();
      await press(key);
      if (label) await sees("#unsaved", "Waiting for the server: the label not honest");
      await press("c");
      await page.keyboard.type("begun, ");
      const next = page.waitForResponse(
        (reply) => /api\/stop\?/.test(reply.url()) && !reply.url().includes(id),
      );
      server.resume();
      await (await next).finished();
      await page.keyboard.type("and done", { delay: 20 });
      await press("Enter");
      await sees("#toast", "The note is saved");
      assert.equal(await stop.id(), id);
      assert.deepEqual(opinion(id), [label, "begun, and done"]);
      await stop.leave(() => press("j"));
      assert.equal(await page.inputValue("#note"), "");
    }
  },

  async "what was given while the server was gone reaches the log in its next run"(tab) {
    const { page, open, note, press, sees, stop } = tab;
    const first = await serve();
    await open("view=all&project=service-01", first.url);
    const id = await stop.id();
    await first.end();
    await note("not lost");
    await press("n");
    await sees("#unsaved", "Not saved: the note not lost");
    await sees("#unsaved", "Not saved: the label not honest");

    const second = await serve();
    await page.reload();
    await sees("h1", "out of date");
    assert.doesNotMatch(await page.innerText("body"), /saved/);
    assert.deepEqual(opinion(id), [null, null]);
    await open("view=all&project=service-02", second.url);
    assert.deepEqual(opinion(id), ["not-done", "not lost"]);

    // A label that has waited does not replace one that was given since.
    const other = await stop.id();
    await second.end();
    await press("d");
    await sees("#unsaved", "Not saved");
    run("label", other, "unsure");
    const third = await serve();
    await open("", third.url);
    await sees("#unsaved", "labelled elsewhere");
    await page.click("text=Discard");
    await page.waitForSelector("#unsaved", { state: "hidden" });
    assert.deepEqual(opinion(other), ["unsure", null]);
    await third.end();
  },

  async "a note from the command line is shown, and never overwritten unseen"(tab) {
    const { page, open, note, press, sees, stop } = tab;
    await open("view=all&project=service-03");
    const id = await stop.id();
    run("label", id, "unsure", "--note=one\ntwo");
    await noteReads(page, "one\ntwo");
    await sees("[data-label=unsure][aria-pressed=true]");
    await note(" three");
    await sees("#toast", "The note is saved");
    assert.deepEqual(opinion(id), ["unsure", "one\ntwo three"]);

    await page.fill("#note", "mine");
    run("label", id, "done", "--note=theirs");
    await press("Enter");
    await noteReads(page, "theirs\nmine");
    assert.deepEqual(opinion(id), ["done", "theirs\nmine"]);

    await page.reload();
    await page.click("text=Remove label");
    await sees("#toast", "The label is off");
    assert.deepEqual(opinion(id), [null, "theirs\nmine"]);
    await press("z");
    await sees("#toast", "Undone");
    assert.deepEqual(opinion(id), ["done", "theirs\nmine"]);
  },

  async "a stop from an export, which has no text, cannot be labelled"(tab) {
    const { page, open, press, sees, stop } = tab;
    writeFileSync("export.jsonl", run("export", "--project=service-06"));
    const server = await serve("--log=export.jsonl");
    await open("view=all", server.url);
    await sees("#stop", "holds no text");
    await page.waitForTimeout(500);
    await press("d");
    await press("1");
    await sees("#stop", "That was the last one");
    assert.deepEqual([await stop.id(), listed("--project=service-06", "--label=any")], ["", []]);
    await server.end();
  },
};
