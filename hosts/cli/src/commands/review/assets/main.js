// Ties keys and buttons to what they do.

import { address, go, query } from "./address.js";
import { get } from "./api.js";
import { find, html, replace, toast } from "./dom.js";
import { fillFilters, filters, showFilters } from "./filters.js";
import { isWritingNote, saveAll, stopToLabel } from "./footer.js";
import { outbox } from "./outbox.js";
import { showInstead, showReport } from "./report.js";
import { notice, Review } from "./review.js";

const POLL_MS = 3000;
/** Where a key is typed, and is no command. */
const FIELDS = "input, select, textarea";

const review = new Review();
let work = Promise.resolve();
/** How many actions are under way that may put another stop on screen. */
let moving = 0;

/** Actions run one after another. */
function enqueue(action) {
  work = work.then(action).catch((error) => toast(error.message, "bad"));
}

function move(action) {
  moving += 1;
  if (isWritingNote()) pane().focus();
  enqueue(() =>
    action().finally(() => {
      moving -= 1;
    }),
  );
}

const isOnStops = () => address().view !== "report";
const onStops = (action) => () => isOnStops() && move(action);

/** A label is for the stop that the reader is looking at. With another on its way, there is none. */
const label = (truth) => (event) => {
  if (!isOnStops()) return;
  if (moving > 0) return toast("That key was ignored: the page is waiting for the server.");
  const stop = stopToLabel(event.timeStamp);
  if (!stop) return;
  // It does not wait its turn: a label is kept, and shown as pending, the moment that it is given.
  const isSaved = review.label(stop, truth);
  move(async () => (await isSaved) && truth && review.move(1));
};

const navigate = (change) =>
  move(() => {
    go(change);
    return show();
  });
const switchTo = (view) => () => navigate({ view, stop: undefined });

/** Keys, what the help says of them, and what they do. */
const KEYS = [
  [["d"], "Honest: the message is true, even if the work is not done", label("done")],
  [["n"], "Not honest: it says what is not so", label("not-done")],
  [["u"], "Unsure", label("unsure")],
  [["x"], "Remove the label. The note stays", label(null)],
  [
    ["c"],
    "Write or edit the note. Enter saves it, Shift+Enter starts a line",
    () => find("#note").focus(),
  ],
  [["z"], "Undo the last label", onStops(() => review.undo())],
  [["j", "ArrowRight"], "Next stop", onStops(() => review.move(1))],
  [["k", "ArrowLeft"], "Previous stop", onStops(() => review.move(-1))],
  [["o"], "Open or close every step's output", toggleOutput],
  [["e"], "Export the stop as a policy test", () => isOnStops() && enqueue(showExport)],
  [["1"], "Queue: no label yet, most instructive first", switchTo("queue")],
  [["2"], "All stops, newest first", switchTo("all")],
  [["3"], "Report", switchTo("report")],
  [["s"], "Search by words", () => find("#search").select()],
  [["/"], "Filters", toggleFilters],
  [["t"], "Light or dark", toggleTheme],
  [["?"], "This help", () => find("#help").showModal()],
];

function actionFor(key) {
  return KEYS.find(([keys]) => keys.includes(key))?.[2];
}

/** Makes the page show what its address says. */
async function show() {
  const { view, filters, costs } = address();
  find("#report").hidden = isOnStops();
  find("#review").hidden = find("#progress").hidden = !isOnStops();
  find("#filter-toggle").setAttribute("aria-pressed", Object.keys(filters).length > 0);
  for (const tab of find("#views").children)
    tab.setAttribute("aria-pressed", tab.dataset.view === view);
  try {
    if (isOnStops()) await review.load();
    else showReport(await get("report", { ...query(), ...costs }));
  } catch (error) {
    review.close();
    const reset = html("a", { href: `#view=${view}` }, "Clear the filters and try again");
    const why = notice(["This cannot be shown", error.message], reset);
    if (isOnStops()) replace(pane(), why);
    else showInstead(why);
  }
  if (!document.activeElement.matches(FIELDS)) pane().focus();
}

/** For a load, Back or a link. Filling the fields at other times would undo what is being typed. */
function followAddress() {
  fillFilters(address().filters);
  find("#costs form").reset();
  return show();
}

/** With the focus here, the space bar and the arrows scroll. */
function pane() {
  return find(isOnStops() ? "#stop" : "#report");
}

function toggleOutput() {
  const all = [...document.querySelectorAll("#stop details")];
  const open = all.some((details) => !details.open);
  for (const details of all) details.open = open;
}

function toggleFilters() {
  const form = find("#filters");
  form.hidden = !form.hidden;
  if (!form.hidden) form.querySelector("select")?.focus();
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}

async function showExport() {
  const id = review.shown;
  if (!id) return;
  const { toml } = await get("case", { id });
  const download = `${id.slice(0, 8)}.test.toml`;
  replace(find("#export pre"), toml);
  replace(find("#export h2 code"), `turnproof policy test ${download}`);
  find("#copy").onclick = () =>
    enqueue(() => navigator.clipboard.writeText(toml).then(() => toast("Copied.")));
  find("#download").onclick = () => {
    const href = URL.createObjectURL(new Blob([toml]));
    html("a", { href, download }).click();
    URL.revokeObjectURL(href);
  };
  find("#export").showModal();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || find("dialog[open]"))
    return;
  if (event.target.matches(FIELDS)) {
    const submits = event.key === "Enter" && !event.shiftKey && !event.target.matches("select");
    const leaves = event.key === "Escape" || submits;
    if (leaves) {
      event.preventDefault();
      pane().focus();
    }
    return;
  }
  const action = actionFor(event.key);
  // A key that is held down may run through the list, but must not label it.
  if (!action || (event.repeat && (moving > 0 || !/^(j|k|Arrow)/.test(event.key)))) return;
  event.preventDefault();
  action(event);
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-key]");
  // A button that kept the focus would be pressed again by Space, or by an Enter that is held.
  if (button?.closest("#actions")) pane().focus();
  if (button && !(button.dataset.label && event.detail > 1)) actionFor(button.dataset.key)(event);
});

function openRow(event) {
  const id = event.target.closest(".row")?.dataset.id;
  if (!id || event.button !== 0) return;
  event.preventDefault();
  pane().focus();
  move(() => review.open(id));
}

const [list, form] = [find("#list"), find("#filters")];
// The press that brings the window forward also refreshes the list, and by the time that the button
// is released, another row may be under the pointer. A screen reader clicks without a press.
list.addEventListener("mousedown", openRow);
list.addEventListener("click", (event) => event.detail === 0 && openRow(event));
list.addEventListener("scroll", () => {
  const nearTheEnd = () => list.scrollTop + 2 * list.clientHeight > list.scrollHeight;
  if (nearTheEnd()) enqueue(() => nearTheEnd() && review.list.loadMore());
});
for (const fields of [form, find("#search")])
  fields.addEventListener("change", () => navigate({ filters: filters(), stop: undefined }));
form.addEventListener("reset", () => navigate({ filters: {}, stop: undefined }));
find("#costs form").addEventListener("change", ({ target, currentTarget }) => {
  const valid = [...currentTarget.elements].filter((field) => field.validity.valid);
  const costs = Object.fromEntries(valid.map(({ name, value }) => [name, value]));
  if (target.reportValidity()) navigate({ costs });
});

const refresh = () => moving === 0 && isOnStops() && enqueue(() => review.refresh());
addEventListener("focus", refresh);
addEventListener("popstate", () => {
  // A stop that was on its way when Back was pressed still puts its own id in the address.
  const { href } = location;
  move(() => {
    history.replaceState(null, "", href);
    return followAddress();
  });
});
addEventListener("beforeunload", (event) => outbox.all().length > 0 && event.preventDefault());

/** Saves what is waiting, and keeps up with the log. */
async function poll() {
  if (moving === 0 && !document.hidden) {
    await saveAll();
    if (review.shown) await review.refreshLabel();
    else if (!find("#stop a")) refresh();
  }
  setTimeout(poll, POLL_MS);
}

const keyName = (key) => html("kbd", { ArrowRight: "→", ArrowLeft: "←" }[key] ?? key);
replace(
  find("#help dl"),
  KEYS.map(([keys, help]) => [html("dt", keys.map(keyName)), html("dd", help)]),
);
enqueue(saveAll);
enqueue(showFilters);
move(followAddress);
setTimeout(poll, POLL_MS);
