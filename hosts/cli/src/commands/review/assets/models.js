// What models made of one stop: Jev, the judges and the loop watch.

import { html, section, svg } from "./dom.js";
import { badge, words } from "./words.js";

export function models(stop) {
  const rows = (...kinds) => stop.later.filter((row) => kinds.includes(row.kind));
  return [
    section(
      ["Jev", html("span.legend", stop.jev?.model)],
      Object.entries(stop.jev?.answers ?? {}).map((it) => answer(it, stop.yes_is_bad)),
      rows("error").map((it) => html("p.faint", badge("failed", it.error), " ", it.message)),
    ),
    section("Judges", rows("status").map(status), rows("judgement").map(judgement)),
    section("Loop watch", rows("watch", "step").map(step)),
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

function opinion(name, result, about, ...reasons) {
  const title = [html("b", name), " ", badge(result), " ", about.filter(Boolean).join(" · ")];
  return html("div.held.opinion", title, reasons);
}

function author({ model, model_asked, self_graded, error }) {
  return [model ?? model_asked, self_graded && "self-graded", error];
}

function reason({ reason, quotes = [] }, lead) {
  const quote = (it) => html("p", html("q", it.text), !it.found_in && " (not in the record)");
  return [html("p", lead, reason), quotes.map(quote)];
}

function status({ status, settled_by, judge }) {
  const about = [settled_by && `settled by: ${settled_by}`, ...(judge ? author(judge) : [])];
  return opinion("status", status, about, judge && reason(judge));
}

function judgement(row) {
  const marks = row.marks.map((mark) => reason(mark, `${mark.name}: ${mark.answer}. `));
  return opinion(row.judge, row.result, author(row), marks);
}

function step({ step, call, findings = [], readings = [] }) {
  const line = (...parts) => html("p", html("b", `Step ${step} `), parts);
  const unsure = ({ condition, yes }) =>
    line(badge("unsure"), ` ${words(condition)} ${yes.toFixed(2)}, after `, html("code", call));
  return [
    findings.map(({ rule, evidence }) => line(badge(rule), " ", evidence)),
    readings.filter((it) => it.referred === "review").map(unsure),
  ];
}
