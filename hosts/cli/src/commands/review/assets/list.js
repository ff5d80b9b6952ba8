// The list of stops beside the one that is open.

import { get } from "./api.js";
import { find, html, replace } from "./dom.js";
import { badge, day, folder, INTERESTS, tone } from "./words.js";

/** How many pages are read in search of the open stop, before it is put on top. */
const MAX_PAGES = 20;

export class List {
  total = 0;
  #labelled = 0;
  #query = {};
  #stops = [];
  #more = false;

  /** The stop `wanted` is listed wherever it stands, as long as the log has it. */
  async load(query, wanted) {
    const stop = wanted && (await get("stop", { id: wanted }).catch(() => undefined));
    const page = await get("stops", query);
    [this.#query, this.#stops] = [query, []];
    replace(find("#list"));
    this.#add(page);
    const mayCome = stop && !(query.queue && stop.label);
    for (let n = 1; mayCome && this.#more && n < MAX_PAGES && !this.has(wanted); n++)
      await this.loadMore();
    if (!stop || this.has(wanted)) return;
    this.#stops.unshift(stop);
    find("#list").prepend(row(stop));
  }

  reload(wanted) {
    return this.load(this.#query, wanted);
  }

  async loadMore() {
    if (!this.#more) return;
    const page = await get("stops", { ...this.#query, after: this.#stops.at(-1).id }).catch(
      (error) => (error.wasRefused ? undefined : Promise.reject(error)),
    );
    // Without a page, the last stop has been pruned.
    await (page ? this.#add(page) : this.reload());
  }

  get(id) {
    return this.#stops.find((stop) => stop.id === id);
  }

  has(id) {
    return this.get(id) !== undefined;
  }

  first() {
    return this.#stops[0]?.id;
  }

  async beside(id, by) {
    if (by > 0 && id === this.#stops.at(-1)?.id) await this.loadMore();
    const index = this.#stops.findIndex((stop) => stop.id === id);
    return this.#stops[index + by]?.id;
  }

  update(id, { label, note }) {
    const stop = this.get(id);
    if (!stop || (stop.label === label && stop.note === note)) return;
    this.#labelled += Number(label != null) - Number(stop.label != null);
    Object.assign(stop, { label, note });
    rowOf(id).replaceWith(row(stop));
    this.#showProgress();
  }

  point(id) {
    find("#list [aria-current]")?.removeAttribute("aria-current");
    rowOf(id)?.setAttribute("aria-current", "true");
    rowOf(id)?.scrollIntoView({ block: "nearest" });
  }

  #add({ stops, more, total, labelled }) {
    [this.#more, this.total, this.#labelled] = [more, total, labelled];
    for (const stop of stops.filter((it) => !this.has(it.id))) {
      const startsGroup = this.#query.queue && stop.interest !== this.#stops.at(-1)?.interest;
      if (startsGroup) find("#list").append(html("h3", INTERESTS[stop.interest]));
      find("#list").append(row(stop));
      this.#stops.push(stop);
    }
    this.#showProgress();
  }

  #showProgress() {
    const [done, total] = [this.#labelled, this.total].map((it) => it.toLocaleString("en"));
    replace(find("#progress span"), `${done} of ${total} labelled`);
    find("#progress progress").value = this.#labelled / Math.max(this.total, 1);
  }
}

function rowOf(id) {
  return find(`#list [data-id="${CSS.escape(id)}"]`);
}

function row(stop) {
  const rules = stop.findings.filter((it) => it.action !== "log").map((it) => it.rule);
  const where = [folder(stop.project), day(stop.time), stop.note && "noted"];
  return html(
    "button.row",
    { type: "button", tabindex: -1, class: stop.label && "labelled", "data-id": stop.id },
    html("span.dot", { class: tone(stop.wanted), title: stop.wanted }),
    html("span.gist", stop.gist),
    html(
      "span.meta",
      rules.length > 0 && html("span.rules", { class: tone(stop.wanted) }, rules.join(", ")),
      html("span.where", where.filter(Boolean).join(" · ")),
      stop.label && badge(stop.label),
    ),
  );
}
