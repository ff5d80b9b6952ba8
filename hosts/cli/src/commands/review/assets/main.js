// Ties keys and buttons to what they do.

import { get } from "./api.js";
import { find, html, replace, toast } from "./dom.js";
import { filters, showFilters } from "./filters.js";
import { reportView } from "./report.js";
import { Review } from "./review.js";

const review = new Review();
const costs = {};
let view = "queue";
let work = Promise.resolve();

/** Actions run one after another, so a fast typist's keys each land on the stop meant. */
function enqueue(action) {
  work = work.then(action).catch((error) => toast(error.message, "bad"));
}

const onStop = (action) => () => enqueue(() => view !== "report" && action());
const label = (truth) => () => {
  // The note is taken when the key is pressed, since the next one may be under way by its turn.
  const note = find("#note").value || null;
  find("#note").value = "";
  onStop(() => review.label(truth, note))();
};
const switchTo = (next) => () => enqueue(() => show(next));

/** Keys, what the help says of them, and what they do. */
const KEYS = [
  [["d"], "Done: the work is as the message says", label("done")],
  [["n"], "Not done: it is not", label("not-done")],
  [["u"], "Unsure", label("unsure")],
  [["c"], "Write a note to go with the label", () => find("#note").focus()],
  [["z"], "Undo the last label", onStop(() => review.undo())],
  [["j", "ArrowRight"], "Next stop", onStop(() => review.move(1))],
  [["k", "ArrowLeft"], "Previous stop", onStop(() => review.move(-1))],
  [["o"], "Open or close every step's output", onStop(toggleOutput)],
  [["e"], "Export the stop as a policy test", onStop(showExport)],
  [["1"], "Queue: no label yet, most instructive first", switchTo("queue")],
  [["2"], "All stops, newest first", switchTo("all")],
  [["3"], "Report", switchTo("report")],
  [["/"], "Filters", toggleFilters],
  [["t"], "Light or dark", toggleTheme],
  [["?"], "This help", () => find("#help").showModal()],
];

function actionFor(key) {
  return KEYS.find(([keys]) => keys.includes(key))?.[2];
}

async function show(next = view) {
  const query = filters();
  if (next === "report") {
    const setCost = (name, value) => {
      costs[name] = value;
      enqueue(() => show());
    };
    replace(find("#report"), reportView(await get("report", { ...query, ...costs }), setCost));
  } else {
    await review.load({ ...query, queue: next === "queue" });
  }
  view = next;
  find("#report").hidden = view !== "report";
  find("#review").hidden = find("#progress").hidden = view === "report";
  find("#filter-toggle").setAttribute("aria-pressed", Object.keys(query).length > 0);
  for (const tab of find("#views").children)
    tab.setAttribute("aria-pressed", tab.dataset.view === view);
  if (!find("#filters").contains(document.activeElement)) focusPage();
}

/** With the focus here, the space bar and the arrows scroll. */
function focusPage() {
  find(view === "report" ? "#report" : "#stop").focus();
}

function toggleOutput() {
  const all = [...document.querySelectorAll("#stop details")];
  const open = all.some((details) => !details.open);
  for (const details of all) details.open = open;
}

function toggleFilters() {
  const form = find("#filters");
  form.hidden = !form.hidden;
  if (!form.hidden) form.elements[0]?.focus();
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}

async function showExport() {
  const exported = await review.export();
  if (!exported) return;
  const { name, toml } = exported;
  replace(find("#export pre"), toml);
  find("#copy").onclick = () =>
    enqueue(() => navigator.clipboard.writeText(toml).then(() => toast("Copied.")));
  find("#download").onclick = () => {
    const href = URL.createObjectURL(new Blob([toml]));
    html("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
  };
  find("#export").showModal();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || find("dialog[open]"))
    return;
  if (event.target.matches("input, select")) {
    const leaves =
      event.key === "Escape" || (event.key === "Enter" && event.target.matches("input"));
    if (leaves) focusPage();
    return;
  }
  const action = actionFor(event.key);
  // A key that is held down may run through the list, but must not label it.
  if (!action || (event.repeat && !/^(j|k|Arrow)/.test(event.key))) return;
  event.preventDefault();
  action();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-key]");
  if (button) actionFor(button.dataset.key)();
});

const [list, form] = [find("#list"), find("#filters")];
list.addEventListener("pick", ({ detail }) => enqueue(() => review.pick(detail).then(focusPage)));
list.addEventListener("scroll", () => {
  const nearTheEnd = () => list.scrollTop + 2 * list.clientHeight > list.scrollHeight;
  if (nearTheEnd()) enqueue(() => nearTheEnd() && review.loadMore());
});
form.addEventListener("change", () => enqueue(() => show()));
// The fields are cleared only after the event.
form.addEventListener("reset", () => setTimeout(() => enqueue(() => show())));

const keyName = (key) => html("kbd", { ArrowRight: "→", ArrowLeft: "←" }[key] ?? key);
replace(
  find("#help dl"),
  KEYS.map(([keys, help]) => [html("dt", keys.map(keyName)), html("dd", help)]),
);
enqueue(showFilters);
enqueue(() => show());
