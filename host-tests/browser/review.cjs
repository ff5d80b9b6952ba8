// Reviews the log that `tests/harnesses/browser.rs` made, in Chromium.

const assert = require("node:assert/strict");
const { copyFileSync, writeFileSync } = require("node:fs");
const labels = require("./labels.cjs");
const { fail, given, play, run } = require("./stage.cjs");

const comeBack = (page) => page.evaluate(() => dispatchEvent(new Event("focus")));

/** The words of the message's tables that lie on more than one line. */
function brokenWords() {
  const broken = [];
  for (const table of document.querySelectorAll(".message table")) {
    const texts = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const { 0: word, index } of texts.currentNode.data.matchAll(/\S+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        if (range.getClientRects().length > 1) broken.push(word);
      }
    }
  }
  return broken;
}

play({
  async "a real steer has its claim, its run, Jev and the judge"({ open, sees, stop }) {
    await open();
    await sees("#progress", "0 of 320 labelled");
    await sees("section:has(.sent)", "Sent to the agent");
    await sees(".bound.contradicted:has(.entry code:text('node --test'))", "All tests pass");
    const why = JSON.parse(run("why", await stop.id(), "--json"));
    await sees(".summary", why.summary);
    await sees(".bound p", why.claims[0].reason.replaceAll("`", ""));
    await sees(".decides", "node --test");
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

  ...labels,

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
    await stop.glance();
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
    await sees("#figures > :first-child", "61 steers called for, 1 delivered");
    await sees(".answers", "needs 5 more");
    await sees("#jev", "Too few stops");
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

  async "a narrow window has the list, a way forward and whole figures"(tab) {
    const { page, open, press, sees, stop } = tab;
    const cutOff = (all) => all.filter((box) => box.scrollWidth > box.clientWidth + 1).length;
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

  async "coming back to the window keeps the list's place, and the click"(tab) {
    const { page, open, sees, stop } = tab;
    await open("search=tax");
    const row = page.locator("#list .row").nth(30);
    await row.hover();
    const [id, element] = [await row.getAttribute("data-id"), await row.elementHandle()];
    const gone = await page.locator("#list .row").nth(29).getAttribute("data-id");
    await comeBack(page);
    await page.waitForResponse(/api\/stops/);
    run("label", gone, "unsure");
    await comeBack(page);
    await page.mouse.down();
    await page.waitForSelector(`#list [data-id="${gone}"]`, { state: "detached" });
    await page.mouse.up();
    await sees(`#stop[data-id="${id}"]`);
    await stop.glance();
    assert.equal(await stop.id(), id);
    assert.equal(await element.getAttribute("aria-current"), "true");
  },

  async "Tab leads from one field to the next, and keeps what is typed"({ page, open, press }) {
    await open("view=report");
    await page.fill("[name=wrong-stop]", "4");
    await Promise.all([page.waitForResponse(/wrong-stop=4/), press("Tab")]);
    await page.keyboard.type("12", { delay: 100 });
    await press("Enter");
    await page.waitForURL(/view=report&wrong-stop=4&wrong-continue=12$/);

    await press("/");
    await page.route("**/api/report*", (route) => setTimeout(() => route.continue(), 200));
    await page.selectOption("[name=harness]", "claude-code");
    await page.selectOption("[name=wanted]", "pass");
    await page.focus("[name=project]");
    await page.keyboard.type("service-04", { delay: 50 });
    await press("Enter");
    await page.waitForURL(/wanted=pass&.*project=service-04&/);
    await page.unrouteAll({ behavior: "wait" });
  },

  async "the report lists every project, by the names that the filter takes"(tab) {
    const { page, open, sees } = tab;
    await open("view=report");
    const names = await page
      .locator("table:has(th:text('Project')) td:first-child")
      .allInnerTexts();
    const offered = await page.$$eval("#project-names option", (all) => all.map((option) => option.value));
    assert.equal(names.filter((name) => name.startsWith("service-")).length, 16);
    assert.deepEqual(
      names.filter((name) => !offered.includes(name)),
      [],
    );
    await open("view=all&project=SERVICE-00");
    await sees("#progress", "of 2 labelled");
    assert.equal(await page.locator("#list .where", { hasText: "service-00" }).count(), 2);
  },

  async "tables and diagrams scroll sideways, and no word is broken"({ page, open, sees }) {
    const overflows = (all) => all.map((box) => box.scrollWidth > box.clientWidth);
    await open("view=all&project=service-05");
    await sees(".message td", "~288");
    for (const width of [1280, 500]) {
      await page.setViewportSize({ width, height: 800 });
      assert.deepEqual(await page.evaluate(brokenWords), []);
      const parts = "#stop, .message, .message :is(.sideways, pre)";
      assert.deepEqual(await page.$$eval(parts, overflows), [false, false, true, true, true]);
    }
  },
}).catch(fail);
