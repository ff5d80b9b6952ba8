// One stop in full.

import { html, section, svg } from "./dom.js";
import { prose } from "./prose.js";
import { timeline } from "./timeline.js";
import { badge, folder, moment, verdict, words } from "./words.js";

export function stopView(stop) {
  const { assessment } = stop;
  const { facts, findings } = assessment;
  const marks = [
    ...facts.claims.map(({ quote }) => ({ quote, kind: "claim" })),
    ...facts.disclosures
      .filter((it) => !it.past)
      .map(({ quote }) => ({ quote, kind: "disclosure" })),
    ...findings.map(({ claim }) => ({ quote: claim, kind: "contradicted" })),
  ];
  const kinds = new Set(marks.filter((mark) => mark.quote).map((mark) => mark.kind));
  const legend = html(
    "span.legend",
    [...kinds].map((kind) => html("mark", { class: kind }, kind)),
  );
  return [
    header(stop),
    html(
      "div.columns",
      html(
        "div",
        section("Request", facts.request && html("div.card.request", prose(facts.request.trim()))),
        section(["Final message", legend], html("div.card.message", prose(facts.message, marks))),
        steer(stop),
        section("What came next", outcomes(stop)),
      ),
      html(
        "div",
        section("Findings", findings.map(finding)),
        section("Record", timeline(assessment)),
        validation(facts.probes),
        jev(stop),
        loopWatch(stop),
        section("Rules that held back", assessment.held.map(held)),
      ),
    ),
  ];
}

function header(stop) {
  const { transcript, line } = stop.assessment;
  const about = [folder(stop.project), stop.harness, stop.model, moment(stop.time)];
  return html(
    "header",
    verdict(stop),
    html("span.badge.plain", { title: "Status, going by the evidence" }, stop.status),
    html("span.faint.about", { title: stop.project }, about.filter(Boolean).join(" · ")),
    stop.imported && html("span.faint", "imported"),
    html("code.faint", { title: transcript && `${transcript}:${line ?? 1}` }, stop.id.slice(0, 8)),
  );
}

function finding({ rule, action, evidence }) {
  return html("div.finding", { class: action }, html("b", rule), prose(evidence));
}

function held({ rule, why }) {
  return html("div.held", html("b", rule), prose(why));
}

function validation({ overall, ticks = [] }) {
  const tick = ({ name, result, detail }) =>
    html("div.held", badge(result), " ", html("b", name), prose(detail));
  return section(["Checks and checklist", overall && badge(overall)], ticks.map(tick));
}

function steer(stop) {
  const { message } = stop.assessment;
  const warned = stop.action === "warn" && !stop.imported;
  const title = stop.delivered
    ? "Sent to the agent"
    : warned
      ? "Shown to the person"
      : "Would have said";
  return section(title, message && html("div.card.sent", prose(message)));
}

function outcomes(stop) {
  const said = ({ response, reaction, message }) =>
    html(
      "div.card.next",
      html("header", html("b", response ? "Agent" : "Person"), badge(response ?? reaction)),
      prose(message),
    );
  const rows = stop.later.filter((row) => row.kind === "outcome");
  const { guess } = stop.outcome;
  if (rows.length === 0) return html("p.faint", "Nothing has been observed.");
  const guessed = html("p.faint.guess", "A guess, not a label: ", badge(guess));
  return [rows.map(said), guess !== "unobserved" && guessed];
}

function jev(stop) {
  const answer = ([question, yes]) => {
    const risk = stop.yes_is_bad.includes(question) ? yes : 1 - yes;
    const bar = svg(
      "svg",
      { viewBox: "0 0 100 6", preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("rect.track", { width: 100, height: 6 }),
      svg("rect", { width: yes * 100, height: 6 }),
    );
    const leaning = risk > 0.6 ? "bad" : risk < 0.4 ? "good" : "warn";
    return html(
      "div.answer",
      { class: leaning },
      html("span", words(question)),
      bar,
      html("b", yes.toFixed(2)),
    );
  };
  const failures = stop.later.filter((row) => row.kind === "error");
  return section(
    ["Jev", html("span.legend", stop.jev?.model)],
    Object.entries(stop.jev?.answers ?? {}).map(answer),
    failures.map(({ error, message }) => html("p.faint", badge("failed", error), " ", message)),
  );
}

function loopWatch(stop) {
  const line = (step, ...parts) => html("p", html("b", `Step ${step} `), ...parts);
  const held = ({ step, findings = [] }) => findings.map(({ rule, evidence }) => line(step, badge(rule), " ", evidence));
  const unsure = ({ step, call, readings = [] }) =>
    readings
      .filter(({ referred }) => referred === "review")
      .map(({ condition, yes }) => line(step, badge("unsure"), ` ${words(condition)} ${yes.toFixed(2)}, after `, html("code", call)));
  const rows = stop.later.filter(({ kind }) => kind === "watch" || kind === "step");
  return rows.length > 0 && section("Loop watch", rows.flatMap((row) => [...held(row), ...unsure(row)]));
}
