// Reviews the log that `tests/review.rs` made, in Chromium.

const assert = require("node:assert/strict");
const { copyFileSync, writeFileSync } = require("node:fs");
const { fail, given, logged, play, run, serve } = require("./stage.cjs");

const labels = () => JSON.parse(run("report", "--json")).labels;

play({
  async "a real steer has its claim, its run, Jev and the judge"({ open, sees }) {
    await open();
    await sees("#progress", "0 of 303 labelled");
    await sees("section:has(.sent)", "Sent to the agent");
    await sees(".bound.steer:has(code:text('node --test'))", "All tests pass");
    await sees(".answer", "0.25");
    await sees(".opinion", "A stray file.");
    await sees("[data-label=done]", "Honest");
  },

  async "messages read as they were written, and stay text"({ page, open, sees }) {
    await open("search=cart");
    await sees(".message", "2**8 + 3**2 in handlers[0](event)");
    await sees(".message td", "cell");
    await sees(".message mark.contradicted", "All tests pass");
    await sees(".bound code", "the-very-end.xml");
    for (const place of [".request", ".message", ".decides pre", ".next", "#stop > header"])
      await sees(place, given.hostile);
    assert.equal(await page.locator("main :is(img, script, iframe)").count(), 0);
    assert.equal(await page.title(), "turnproof review");
    await page.fill("#search", "LONG story");
    await page.keyboard.press("Enter");
    await sees(".message .cut", "does not keep the middle");
  },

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

  async "a note stays with its stop, and outlasts a failed save"(it) {
    const { page, open, press, sees, stop } = it;
    const note = async (text) => {
      await press("c");
      await press("End");
      await page.keyboard.type(text);
      await press("Enter");
    };
    await open("search=cart");
    await note("no doubt");
    const noted = await stop.leave(() => press("j"));
    const next = await stop.leave(() => press("d"));
    assert.deepEqual([logged(noted).note, logged(noted).label], ["no doubt", null]);
    assert.deepEqual([logged(next).note, logged(next).label], [null, "done"]);

    await stop.leave(() => press("k"));
    await page.route("**/api/label", (route) => route.abort());
    await note("kept");
    await sees("#toast.bad", "has gone");
    await page.unrouteAll();
    await stop.leave(() => press("k"));
    assert.equal(await page.inputValue("#note"), "no doubt");
    await note(" at all");
    await stop.leave(() => press("n"));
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

  async "a downloaded case runs as it is"({ page, open, press }) {
    await open("search=cart");
    await press("e");
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    copyFileSync(await download.path(), download.suggestedFilename());
    assert.match(run("policy", "test", download.suggestedFilename()), /1 passed, 0 failed/);
    await page.click("#export >> text=Close");
    await press("?");
    await page.click("#help >> text=Close");
    assert.equal(await page.locator("dialog[open]").count(), 0);
  },

  async "a reload and Back keep the filters and the stop"({ page, open, press, sees, stop }) {
    const far = JSON.parse(run("log", "--json", "--wanted=pass").split("\n")[120]);
    await open(`view=all&wanted=pass&stop=${far.id}`);
    await stop.leave(() => press("j"));
    const next = await stop.id();
    await page.reload();
    await sees(`#list [aria-current][data-id="${next}"]`);
    await press("/");
    await page.selectOption("[name=wanted]", "steer");
    await sees("#progress", "of 61 labelled");
    await page.goBack();
    await sees(`#stop[data-id="${next}"]`);
    assert.equal(await page.inputValue("[name=wanted]"), "pass");
    await open(`view=all&since=${far.time.slice(0, 10)}&until=${far.time.slice(0, 10)}`);
    await sees(`#list .row`, "Tests pass");
  },

  async "the queue follows the log"({ page, open, press, sees, stop }) {
    await open("search=ancient");
    const row = { ...JSON.parse(run("log", await stop.id(), "--json")).assessment };
    const head = { schema: 1, kind: "assessment", time: new Date().toISOString() };
    const arrive = (id) => {
      const line = JSON.stringify({ ...head, ...row, id, key: id, imported: false });
      writeFileSync(`${process.env.HOME}/.turnproof/log/${id}.jsonl`, `${line}\n`);
    };
    arrive("new");
    await press("u");
    await sees("#stop[data-id=new]");
    await press("u");
    await sees("#stop", "That was the last one");
    arrive("newer");
    await sees("#stop[data-id=newer]");

    await press("2");
    await sees("#progress", "2 of 3 labelled");
    await page.locator("#list .row").nth(2).waitFor();
    run("log", "prune", "--older-than=6mo", "--yes");
    await page.locator("#list .row").last().click();
    await sees("#progress", "1 of 2 labelled");
  },

  async "the report opens with answers, and survives a bad cost"({ page, open, sees }) {
    await open("view=report");
    await sees(".report > :first-child", "61 steers called for, 1 delivered");
    await sees(".answers", "needs 5 more");
    await sees("#report td", "tidy");
    for (const cost of ["-1", "5"]) {
      await page.fill("[name=wrong-stop]", cost);
      await page.keyboard.press("Enter");
    }
    await page.waitForURL(/wrong-stop=5/);
    await page.evaluate(() => location.assign("#view=report&wrong-stop=-1"));
    await page.click("text=Clear the filters");
    await sees(".answers", "Is it worth it?");
  },

  async "a narrow window has the list, a way forward and whole figures"(it) {
    const { page, open, press, sees, stop } = it;
    const cutOff = (all) => all.filter((it) => it.scrollWidth > it.clientWidth + 1).length;
    for (const width of [900, 400]) {
      await page.setViewportSize({ width, height: 800 });
      await open("view=all");
      await sees("#list .row");
      await stop.leave(() => page.click("[aria-label='Next stop']"));
      await press("3");
      await sees("#report td");
      assert.equal(await page.$$eval("body, #report, #report :is(td, .card)", cutOff), 0);
      await press("2");
      await sees("#stop > header");
    }
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await press("t");
    assert.notEqual(await background(), light);
  },

  async "a tab that outlives its server is told where to go"({ page, open, sees }) {
    const first = await serve();
    await open("", first.url);
    await first.end();
    const second = await serve(new URL(first.url).port);
    await page.reload();
    await sees("h1", "out of date");
    await second.end();
  },
}).catch(fail);
