// A browser, `turnproof review` and the command line, for `review.cjs` to drive.

const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { chromium } = require("playwright-core");

const given = JSON.parse(process.env.GIVEN);

const run = (...args) => execFileSync(given.turnproof, args, { encoding: "utf8" });
const listed = (...filters) =>
  run("log", "--json", ...filters)
    .split("\n")
    .filter(Boolean);
const logged = (id) => JSON.parse(run("log", id, "--json"));

async function serve(...options) {
  const server = spawn(given.turnproof, ["review", ...options]);
  process.on("exit", () => server.kill("SIGKILL"));
  const [greeting] = await once(server.stdout, "data");
  return {
    url: String(greeting).match(/http\S+/)[0],
    end: () => server.kill() && once(server, "exit"),
    hang: () => server.kill("SIGSTOP"),
    resume: () => server.kill("SIGCONT"),
  };
}

/** Runs the tests in turn on one log, each in a tab of its own. */
async function play(tests) {
  const browser = await chromium.launch({ executablePath: given.chromium });
  const server = await serve();
  for (const [name, test] of Object.entries(tests)) {
    console.log(name);
    const page = await browser.newPage({ colorScheme: "light" });
    page.setDefaultTimeout(60_000);
    page.on("pageerror", fail);
    page.on("dialog", (leaving) => leaving.accept());
    page.on("request", (request) => request.url().includes("//127.0.0.1:") || fail(request.url()));
    /** Waits until the open stop has been on screen for long enough to be labelled. */
    const glance = () =>
      page.waitForFunction(() =>
        document.querySelector("[data-label][aria-disabled=false], .empty, #report:not([hidden])"),
      );
    const stop = {
      glance,
      id: () => page.getAttribute("#stop", "data-id"),
      /** Does something that opens another stop, and gives the one that was open before. */
      async leave(action) {
        const id = await stop.id();
        await action();
        await page.waitForSelector(`#stop:not([data-id="${id}"])`);
        await glance();
        return id;
      },
    };
    await test({
      page,
      server,
      stop,
      press: (key) => page.keyboard.press(key),
      async note(text) {
        await page.keyboard.press("c");
        await page.keyboard.press("Control+End");
        await page.keyboard.type(text);
        await page.keyboard.press("Enter");
      },
      sees: (selector, hasText) => page.locator(selector, { hasText }).first().waitFor(),
      async open(state = "", url = server.url) {
        await page.goto(`${url}#${state}`);
        await page.waitForSelector("#stop[data-id], #figures > *", { state: "attached" });
        await glance();
      },
    });
    await page.close();
  }
  await browser.close();
  await server.end();
}

function fail(error) {
  console.error(error);
  process.exit(1);
}

module.exports = { fail, given, listed, logged, play, run, serve };
