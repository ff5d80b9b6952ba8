// What models made of one stop: Jev, the judges and the loop watch.

import { html, section, svg } from "./dom.js";
import { laidOut } from "./section.js";
import { badge, words } from "./words.js";

export function models(stop) {
  const errors = stop.later.filter((row) => row.kind === "error");
  return [
    section(
      ["Jev", html("span.legend", stop.jev?.model)],
      Object.entries(stop.jev?.answers ?? {}).map((entry) => answer(entry, stop.yes_is_bad)),
      errors.map(({ error, message }) => html("p.faint", badge("failed", error), " ", message)),
    ),
    stop.opinions.map((section) => html("div.opinion", laidOut(section))),
  ];
}

function answer([question, yes], yesIsBad) {
  const risk = yesIsBad.includes(question) ? yes : 1 - yes;
  const bar = svg(
    "svg",
    { viewBox: "0 0 100 6", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("rect.track", { width: 100, height: 6 }),
    svg("rect", { width: yes * 100, height: 6 }),
  );
  const leaning = { class: risk > 0.6 ? "bad" : risk < 0.4 ? "good" : "warn" };
  return html("div.answer", leaning, html("span", words(question)), bar, html("b", yes.toFixed(2)));
}

