// Shows a section that the server has laid out, as it does for the terminal.

import { html, section } from "./dom.js";
import { interval } from "./plots.js";
import { withCode } from "./words.js";

/** A block is a line of text or a table. */
export function laidOut({ title, gloss, blocks }, plot) {
  const shown = blocks.map((block) => (block.rows ? table(block) : html("p", withCode(block))));
  const heading = [title, html("span.legend", gloss)];
  return section(heading, shown.length > 0 && html("div.card", shown), plot);
}

function table({ headings, rows }) {
  const cell = ({ text, faint, estimate }) =>
    html("td", { class: faint && "faint" }, withCode(text), estimate && interval(estimate));
  const head = headings.map((heading) => html("th", heading));
  const body = rows.map((row) => html("tr", row.map(cell)));
  return html("table", html("thead", html("tr", head)), html("tbody", body));
}
