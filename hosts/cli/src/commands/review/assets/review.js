// Moving through a list of stops, and labelling them.

import { get, post } from "./api.js";
import { find, html, replace, toast } from "./dom.js";
import { heading, row } from "./list.js";
import { stopView } from "./stop.js";
import { words } from "./words.js";

/** The next page is fetched this many stops before it is needed. */
const LOOK_AHEAD = 10;

export class Review {
  #query = {};
  #stops = [];
  #rows = [];
  #index = 0;
  #more = false;
  #total = 0;
  #labelled = 0;
  /** For each label given: the stop, and its label and note before. */
  #history = [];

  get #current() {
    return this.#stops[this.#index];
  }

  async load(query) {
    const page = await get("stops", query);
    [this.#query, this.#stops, this.#rows] = [query, [], []];
    replace(find("#list"));
    this.#add(page);
    await this.#open(0);
  }

  async loadMore() {
    if (!this.#more) return;
    this.#add(await get("stops", { ...this.#query, after: this.#stops.at(-1).id }));
  }

  async move(by) {
    const index = this.#index + by;
    if (this.#stops[index]) await this.#open(index);
  }

  async pick(index) {
    await this.move(index - this.#index);
  }

  /** `note` is null to keep the one that the stop has. */
  async label(label, note) {
    const stop = this.#current;
    if (!stop) return;
    const before = { id: stop.id, label: stop.label, note: stop.note };
    await this.#save({ id: stop.id, label, note: note ?? stop.note });
    this.#history.push(before);
    toast(`Labelled ${words(label)}. Press z to undo.`);
    await this.#open(this.#index + 1);
  }

  async undo() {
    const before = this.#history.at(-1);
    if (!before) return toast("Nothing to undo.");
    const index = await this.#save(before);
    this.#history.pop();
    toast("Undone.");
    await (index >= 0 ? this.#open(index) : this.load(this.#query));
  }

  /** The open stop as a `policy test` case. */
  async export() {
    const id = this.#current?.id;
    return id && { name: `${id.slice(0, 8)}.toml`, ...(await get("case", { id })) };
  }

  /** Gives the stop's place in the list, or -1 if it is no longer listed. */
  async #save(labelling) {
    const { label, note } = await post("label", labelling);
    const index = this.#stops.findIndex((stop) => stop.id === labelling.id);
    if (index < 0) return index;
    const stop = this.#stops[index];
    this.#labelled += Number(label != null) - Number(stop.label != null);
    Object.assign(stop, { label, note });
    const old = this.#rows[index];
    old.replaceWith(this.#row(index));
    this.#showProgress();
    return index;
  }

  #add({ stops, more, total, labelled }) {
    [this.#more, this.#total, this.#labelled] = [more, total, labelled];
    for (const stop of stops) {
      const title = this.#query.queue ? heading(stop, this.#stops.at(-1)) : [];
      find("#list").append(...title, this.#row(this.#stops.push(stop) - 1));
    }
    this.#showProgress();
  }

  #row(index) {
    const open = () => find("#list").dispatchEvent(new CustomEvent("pick", { detail: index }));
    this.#rows[index] = row(this.#stops[index], open);
    return this.#rows[index];
  }

  /** One past the last stop is the end of the list. */
  async #open(index) {
    if (index + LOOK_AHEAD >= this.#stops.length) await this.loadMore();
    const stop = this.#stops[index];
    const unreadable = (error) =>
      html("div.empty", html("h2", "This stop cannot be read"), error.message);
    const view = stop ? await get("stop", { id: stop.id }).then(stopView, unreadable) : this.#end();
    this.#index = index;
    find("#list [aria-current]")?.removeAttribute("aria-current");
    this.#rows[index]?.setAttribute("aria-current", "true");
    this.#rows[index]?.scrollIntoView({ block: "nearest" });

    const pane = find("#stop");
    replace(pane, view);
    pane.dataset.id = stop?.id ?? "";
    pane.scrollTop = 0;
    const mark =
      pane.querySelector(".message .contradicted") ?? pane.querySelector(".message mark");
    if (mark) mark.closest(".message").scrollTop = mark.offsetTop - 120;
    for (const output of pane.querySelectorAll("details[open] > pre"))
      output.scrollTop = output.scrollHeight;
    find("#note").placeholder = stop?.note ?? "Note (c)";
    for (const button of document.querySelectorAll("[data-label]")) {
      button.disabled = !stop;
      button.setAttribute("aria-pressed", button.dataset.label === stop?.label);
    }
  }

  #end() {
    const [title, advice] =
      this.#total === 0
        ? [
            "No stops here",
            "Loosen the filters, or import past sessions with turnproof audit --record.",
          ]
        : ["That was the last one", "Press 3 to see what the labels say."];
    return html("div.empty", html("h2", title), html("p.faint", advice));
  }

  #showProgress() {
    const [done, total] = [this.#labelled, this.#total].map((it) => it.toLocaleString("en"));
    replace(find("#progress span"), `${done} of ${total} labelled`);
    find("#progress progress").value = this.#labelled / Math.max(this.#total, 1);
  }
}
