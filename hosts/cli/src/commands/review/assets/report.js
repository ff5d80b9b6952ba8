// The report. The server lays out its words and tables as for `turnproof report`; this adds plots.

import { find, html, replace } from "./dom.js";
import { reliability, steersOverTime } from "./plots.js";
import { laidOut } from "./section.js";
import { count, words } from "./words.js";

/** The cost fields stand between the two parts and are never replaced, so they keep the focus. */
export function showReport({ layout, figures }) {
  const { stops, timeline, jev } = figures;
  const all = (sections) => sections.map((section) => laidOut(section));
  const chart = () => html("div.card", steersOverTime(timeline));
  replace(
    find("#figures"),
    stops === 0 && html("div.empty", html("h2", "No stops here")),
    stops > 0 && html("div.answers", all(layout.answers)),
    stops > 0 && laidOut({ ...layout.timeline, blocks: [] }, chart()),
    all(layout.details),
  );
  find("#costs").hidden = jev.groups.length === 0;
  for (const field of find("#costs form").elements)
    field.defaultValue = jev.costs[field.name.replace("-", "_")];
  replace(
    find("#jev"),
    layout.jev.map((group, n) => laidOut(group, curves(jev.groups[n].questions))),
    all(layout.ending),
  );
}

export function showInstead(notice) {
  replace(find("#figures"), notice);
  find("#costs").hidden = true;
  replace(find("#jev"));
}

function curves(questions) {
  const curve = ({ name, yes_is_bad, labelled, figures }) =>
    html(
      "div.card.question",
      html("b", words(name)),
      html("span.faint", `risk is “${yes_is_bad ? "yes" : "no"}” · ${count(labelled, "label")}`),
      reliability(figures.reliability),
    );
  return html("div.questions", questions.filter((question) => question.figures).map(curve));
}
