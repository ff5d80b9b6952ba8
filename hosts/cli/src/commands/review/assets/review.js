// Moving through a list of stops, and labelling them. A stop is always named by its id, never by
// its place, since the list changes under the reader.

import { address, go, query } from "./address.js";
import { get } from "./api.js";
import { find, html, replace, toast } from "./dom.js";
import { List } from "./list.js";
import { save, showNote, unsaved } from "./notes.js";
import { stopView } from "./stop.js";
import { LABELS } from "./words.js";

export class Review {
  list = new List();
  /** The id of the stop on screen. */
  shown;
  /** The server's answer to each label that was given, which says what it replaced. */
  #history = [];

  /** Shows what the address names. */
  async load() {
    const { view, stop } = address();
    await this.list.load({ ...query(), queue: view === "queue" }, stop);
    await this.open(this.list.has(stop) ? stop : this.list.first(), "replaceState");
  }

  async move(by) {
    const next = await this.list.beside(this.shown, by);
    if (next) return this.open(next);
    if (by > 0) await this.#pastTheEnd();
  }

  async label(id, label) {
    this.#history.push(await this.#save(id, { label }));
    toast(`Labelled ${LABELS[label]}. Press z to undo.`);
    await this.move(1);
  }

  /** Saves the notes that are unsaved, but not the one that is being typed. */
  async saveNotes() {
    const typing = document.activeElement === find("#note") && this.shown;
    for (const id of unsaved().filter((id) => id !== typing)) {
      await this.#save(id);
      toast("The note is saved.");
    }
  }

  async undo() {
    const last = this.#history.at(-1);
    if (!last) return toast("Nothing to undo.");
    const undo = { label: last.before, undoes: last.version };
    const undone = await this.#save(last.stop, undo).catch((error) => {
      if (error.wasRefused) this.#history.pop();
      throw error;
    });
    this.#history.pop();
    this.#follow(last.stop, last.replaces, undone.version);
    toast("Undone.");
    go({ stop: last.stop });
    await (this.list.has(last.stop) ? this.open(last.stop) : this.load());
  }

  /** With no `id`, the end of the list. */
  async open(id, how = "pushState") {
    const stop = id && (await get("stop", { id }).catch((error) => error));
    if (stop?.wasRefused) {
      // It may have been pruned.
      await this.list.reload();
      if (!this.list.has(id)) return this.open(this.list.first(), how);
    } else if (stop instanceof Error) throw stop;
    else if (stop) this.list.update(id, stop);
    this.shown = id;
    go({ stop: id }, how);
    this.list.point(id);

    const pane = find("#stop");
    const unreadable = stop?.wasRefused && ["This stop cannot be shown", stop.message];
    replace(pane, stop && !unreadable ? stopView(stop) : notice(unreadable || this.#end()));
    pane.dataset.id = id ?? "";
    pane.scrollTop = 0;
    for (const output of pane.querySelectorAll("details[open] > pre"))
      output.scrollTop = output.scrollHeight;
    showNote(this.list.get(id));
    for (const button of document.querySelectorAll("[data-label]")) {
      button.disabled = !id;
      button.setAttribute("aria-pressed", button.dataset.label === stop?.label);
    }
  }

  /** Picks up stops that have come or gone, and stays on the one that is open. */
  async refresh() {
    await this.list.reload(this.shown);
    if (this.list.has(this.shown)) this.list.point(this.shown);
    else if (this.shown || this.list.first()) await this.open(this.list.first(), "replaceState");
  }

  /** The queue goes round again, for stops that are new or were passed over. */
  async #pastTheEnd() {
    if (address().view !== "queue") return this.open(this.shown, "replaceState");
    await this.list.reload();
    await this.open(this.list.first());
  }

  async #save(id, change) {
    const saved = await save(id, change);
    this.list.update(id, saved);
    if (!change) this.#follow(id, saved.replaces, saved.version);
    return saved;
  }

  /** A note or an undo of the page's own leaves an earlier label open to being undone. */
  #follow(id, from, to) {
    const given = this.#history.findLast((it) => it.stop === id && it.version === from);
    if (given) given.version = to;
  }

  #end() {
    return this.list.total === 0
      ? ["No stops here", "Loosen the filters, or import sessions with turnproof audit --record."]
      : ["That was the last one", "Press 3 to see what the labels say."];
  }
}

export function notice([title, advice], ...more) {
  return html("div.empty", html("h2", title), html("p.faint", advice), more);
}
