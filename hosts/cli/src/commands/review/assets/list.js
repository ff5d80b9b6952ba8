// The list of stops beside the one that is open.

import { get } from "./api.js";
import { find, html, replace } from "./dom.js";
import { badge, day, INTERESTS, lastPart, tone } from "./words.js";

/** How many pages are read in search of the open stop, before it is put on top. */
const MAX_PAGES = 20;

export class List {
  total = 0;
  #labelled = 0;
  #query = {};
  #stops = [];
  #more = false;
  /** The open stop's id. */
  #current;
  /** The open stop's id, if it is on top only because it is open. */
  #pinned;
  /** The elements on screen, by what they show. */
  #elements = new Map();

  /** The stop `wanted` is listed wherever it stands, as long as the log has it. */
  async load(query, wanted, atLeast = 0) {
    const stop = wanted && (await get("stop", { id: wanted }).catch(() => undefined));
    const mayCome = stop && !(query.queue && stop.label);
    let page = await get("stops", query);
    const stops = [...page.stops];
    const isMissing = () => stop && !stops.some(({ id }) => id === stop.id);
    const needsMore = () => stops.length < atLeast || (mayCome && isMissing());
    for (let pages = 1; pages < MAX_PAGES && page.more && needsMore(); pages++) {
      page = await get("stops", { ...query, after: stops.at(-1).id });
      stops.push(...page.stops);
    }
    this.#pinned = isMissing() ? stop.id : undefined;
    this.#query = query;
    this.#show(page, isMissing() ? [stop, ...stops] : stops);
  }

  /** Reads as many stops as are listed, so that the reader keeps their place. */
  reload(wanted) {
    return this.load(this.#query, wanted, this.#stops.length);
  }

  async loadMore() {
    if (!this.#more) return;
    const page = await get("stops", { ...this.#query, after: this.#stops.at(-1).id }).catch(
      (error) => (error.wasRefused ? undefined : Promise.reject(error)),
    );
    // Without a page, the last stop has been pruned.
    if (!page) return this.reload();
    this.#show(page, [...this.#stops, ...page.stops.filter(({ id }) => !this.has(id))]);
  }

  has(id) {
    return this.#stops.some((stop) => stop.id === id);
  }

  first() {
    return this.#stops[0]?.id;
  }

  async beside(id, by) {
    if (by > 0 && id === this.#stops.at(-1)?.id) await this.loadMore();
    const index = this.#stops.findIndex((stop) => stop.id === id);
    return this.#stops[index + by]?.id;
  }

  update({ id, label, note }) {
    const stop = this.#stops.find((listed) => listed.id === id);
    if (!stop || (stop.label === label && stop.note === note)) return;
    this.#labelled += Number(label != null) - Number(stop.label != null);
    Object.assign(stop, { label, note });
    this.#render();
  }

  point(id) {
    this.#current = id;
    this.#render();
    find("#list [aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  #show({ more, total, labelled }, stops) {
    [this.#more, this.total, this.#labelled, this.#stops] = [more, total, labelled, stops];
    this.#render();
  }

  /** Leaves alone the rows that are unchanged, so that the list does not jump under the pointer. */
  #render() {
    const elements = new Map();
    const add = (key, build) => elements.set(key, this.#elements.get(key) ?? build()).get(key);
    for (const stop of this.#stops) {
      const { id, interest, label, note, project_name } = stop;
      if (this.#query.queue && id !== this.#pinned)
        add(interest, () => html("h3", INTERESTS[interest]));
      const element = add(JSON.stringify([id, label, Boolean(note), project_name]), () =>
        row(stop),
      );
      element.ariaCurrent = id === this.#current ? "true" : null;
    }
    for (const [key, element] of this.#elements) if (!elements.has(key)) element.remove();
    let next = find("#list").firstChild;
    for (const element of elements.values()) {
      if (element === next) next = next.nextSibling;
      else find("#list").insertBefore(element, next);
    }
    this.#elements = elements;

    const [done, total] = [this.#labelled, this.total].map((n) => n.toLocaleString("en"));
    replace(find("#progress span"), `${done} of ${total} labelled`);
    find("#progress progress").value = this.#labelled / Math.max(this.total, 1);
  }
}

function row(stop) {
  const rules = stop.findings.filter((finding) => finding.action !== "log").map((finding) => finding.rule);
  const where = [lastPart(stop.project_name), day(stop.time), stop.note && "noted"];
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
