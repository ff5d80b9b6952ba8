// The list of stops beside the one that is open.

import { html } from "./dom.js";
import { badge, day, folder, INTERESTS, tone } from "./words.js";

export function row(stop, open) {
  const rules = stop.findings.filter((it) => it.action !== "log").map((it) => it.rule);
  return html(
    "button.row",
    { type: "button", tabindex: -1, class: stop.label && "labelled", click: open },
    html("span.dot", { class: tone(stop.wanted), title: stop.wanted }),
    html("span.gist", stop.gist),
    html(
      "span.meta",
      rules.length > 0 && html("span.rules", { class: tone(stop.wanted) }, rules.join(", ")),
      html("span.where", [folder(stop.project), day(stop.time)].filter(Boolean).join(" · ")),
      stop.label && badge(stop.label),
    ),
  );
}

/** A heading, where `stop` is in the queue for another reason than the one `before` it. */
export function heading(stop, before) {
  return stop.interest === before?.interest ? [] : [html("h3", INTERESTS[stop.interest])];
}
