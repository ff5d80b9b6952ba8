// The filter bar. Its fields are the command line's options.

import { get } from "./api.js";
import { find, html, replace } from "./dom.js";
import { words } from "./words.js";

const TITLES = {
  wanted: "called for",
  action: "action taken",
  "model-status": "model status",
  until: "until (included)",
};

function field(name, ...control) {
  return html("label", html("span", TITLES[name] ?? name), control);
}

function select(name, values, show = words) {
  const options = values.map((value) => html("option", { value }, show(value)));
  return field(name, html("select", { name }, html("option", { value: "" }, "all"), options));
}

function search(name, suggestions) {
  const list = `${name}-names`;
  const options = suggestions.map((value) => html("option", { value }));
  const input = html("input", { name, list, placeholder: "all", autocomplete: "off" });
  return field(name, input, html("datalist", { id: list }, options));
}

export async function showFilters() {
  const names = await get("names");
  replace(
    find("#filters"),
    select("rule", names.rule, String),
    Object.entries(names.choices).map(([name, values]) => select(name, values)),
    ["model", "project", "judge"].map((name) => search(name, names[name])),
    ["since", "until"].map((name) => field(name, html("input", { name, type: "date" }))),
    html("button.quiet", { type: "reset" }, "Clear"),
  );
}

export function fillFilters(values) {
  for (const field of find("#filters").elements)
    if (field.name) field.value = values[field.name] ?? "";
}

/** The fields that are set. */
export function filters() {
  return Object.fromEntries([...new FormData(find("#filters"))].filter(([, value]) => value));
}
