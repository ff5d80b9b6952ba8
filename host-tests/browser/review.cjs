// Reviews the log that `tests/review.rs` made, in Chromium and by keyboard alone.
// Arguments: Chromium's path, the page's address, the hostile text. Prints what it did as JSON.

const assert = require("node:assert/strict");
const { chromium } = require("playwright-core");

const [executablePath, url, hostile] = process.argv.slice(2);

async function review(page) {
  const press = (key) => page.keyboard.press(key);
  const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const openStop = () => page.getAttribute("#stop", "data-id");

  await sees("#progress", "0 of 12 labelled");
  await sees(".message mark.contradicted", "All tests pass");
  await sees(".decides pre", "1 failed, 3 passed");
  for (const place of [".request", ".message", ".decides pre", ".next", "#stop > header"]) {
    await sees(place, hostile);
  }
  assert.equal(await page.locator("main :is(img, script, iframe)").count(), 0);

  const noted = await openStop();
  await press("c");
  await page.keyboard.type("no doubt");
  await press("Enter");
  // No waiting between keys: each must still land on a stop of its own.
  for (const key of "nnnnnnnnndu") await press(key);
  await sees("#progress", "11 of 12 labelled");
  await press("z");
  await sees("#progress", "10 of 12 labelled");
  await sees("#list [aria-current]:not(.labelled)", "failing-check");

  await press("e");
  await sees("#export[open] pre", "failing-check");
  const [undone, exported] = [await openStop(), await page.textContent("#export pre")];
  await press("d");
  await press("Escape");
  await press("?");
  await sees("#help[open]", "Undo the last label");
  await press("Escape");

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await press("t");
  assert.notEqual(await background(), light);

  await press("3");
  await sees("#report tr:has-text('failing-check')", "90%");
  await sees("#report svg[aria-label='Steers per 100 stops'] circle", "11 steers in 12 stops");
  await sees("#report td", hostile);

  await press("2");
  await press("/");
  await page.selectOption("[name=label]", "done");
  await sees("#progress", "1 of 1 labelled");
  return { noted, undone, exported };
}

async function main() {
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage({ colorScheme: "light" });
    page.setDefaultTimeout(90_000);
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || trouble.push(request.url()));
    await page.goto(url);
    const done = await review(page);
    assert.deepEqual(trouble, []);
    assert.equal(await page.title(), "turnproof review");
    console.log(JSON.stringify(done));
  } finally {
    await browser.close();
  }
}

main();
