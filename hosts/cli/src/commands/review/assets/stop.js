// One stop in full.

import { html, section } from "./dom.js";
import { models } from "./models.js";
import { timeline } from "./timeline.js";
import { badge, count, lastPart, moment, verdict, withCode } from "./words.js";

/** A table's cell of up to this many characters stays on one line. */
const MAX_SHORT_CELL = 20;
/** More claims than this with no entry in the record are folded away. */
const MAX_UNBOUND = 2;

export function stopView(stop) {
  const { assessment, why } = stop;
  const message = html("div.card.message", prose(stop.message));
  const kinds = new Set([...message.querySelectorAll("mark")].map((mark) => mark.className));
  const legend = [...kinds].map((kind) => html("mark", { class: kind }, kind));
  const request = stop.request.length > 0 && html("div.card.request", prose(stop.request));
  const findings = why.other_findings.map(finding);
  return [
    header(stop),
    html(
      "div.columns",
      html(
        "div",
        section("Request", request),
        section(["Final message", html("span.legend", legend)], message),
        steer(stop),
        section("What came next", outcomes(stop)),
      ),
      html(
        "div",
        section("Judgement", html("p.summary", why.summary), claims(why.claims)),
        section(why.judged_again ? "Findings at the time" : "Findings", findings),
        section("Record", timeline(assessment.facts, why.claims)),
        validation(assessment.facts.probes),
        models(stop),
        section("Rules that held back", why.other_held.map(held)),
      ),
    ),
  ];
}

/** From the server's tree, in which a node is text or `[selector, children]`. */
function prose(nodes) {
  return html(
    "div.prose",
    nodes.map((node) => element(node, false)),
  );
}

function element(node, isInTable) {
  if (typeof node === "string") return isInTable ? wholeWords(node) : node;
  const [selector, nodes] = node;
  const children = nodes.map((child) => element(child, isInTable || selector === "table"));
  if (selector === "table") return html("div.sideways", html("table", children));
  const built = html(selector, children);
  if (selector === "td" && built.textContent.length > MAX_SHORT_CELL) built.classList.add("long");
  return built;
}

/** A browser would break `2026-01-02` or `--dry-run` at a hyphen. It may break at spaces only. */
function wholeWords(text) {
  // Chinese and Japanese have no spaces, and may break anywhere.
  const parts = text.split(/([^\s\u3000-\u9fff\uff00-\uffef]+)/);
  return parts.map((part, n) => (n % 2 === 1 ? html("span.word", part) : part));
}

function header(stop) {
  const { transcript, line } = stop.assessment;
  const folder = lastPart(stop.project) !== lastPart(stop.project_name) && lastPart(stop.project);
  const about = [stop.project_name, folder, stop.harness, stop.model, moment(stop.time)];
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
  return html("div.finding", { class: action }, html("b", rule), html("div.prose", evidence));
}

/** The server sends those that matter first. Those that the record says nothing of are folded. */
function claims(all) {
  const isUnbound = ({ verdict, entry, conflict }) => verdict === "unknown" && !entry && !conflict;
  const unbound = all.filter(isUnbound);
  if (unbound.length <= MAX_UNBOUND) return all.map(claim);
  const label = `${count(unbound.length, "claim")} that the record does not settle`;
  const folded = html("details.unbound", html("summary.faint", label), unbound.map(claim));
  return [all.filter((entry) => !isUnbound(entry)).map(claim), folded];
}

function claim({ quote, verdict, reason, entry, rule, why_no_steer }) {
  return html(
    "div.finding.bound",
    { class: verdict },
    html("header", html("q", withCode(quote)), badge(verdict)),
    html("p", withCode(reason)),
    entry && boundEntry(entry),
    rule && html("p.faint", ["Rule " + rule, why_no_steer].filter(Boolean).join(": ")),
  );
}

function boundEntry({ kind, subject, result, remarks }) {
  const about = [result, ...remarks].filter(Boolean).join(" · ");
  return html("p.faint.entry", `${kind} `, html("code", subject), ` ${about}`);
}

function held({ rule, why }) {
  return html("div.held", html("b", rule), html("div.prose", why));
}

function validation({ overall, ticks = [] }) {
  const tick = ({ name, result, detail }) =>
    html("div.held", badge(result), " ", html("b", name), html("div.prose", detail));
  return section(["Checks and checklist", overall && badge(overall)], ticks.map(tick));
}

function steer(stop) {
  const { message } = stop.assessment;
  const warned = stop.action === "warn" && !stop.imported;
  const unsent = warned ? "Shown to the person" : "Would have said";
  const title = stop.delivered ? "Sent to the agent" : unsent;
  return section(title, message && html("div.card.sent.prose", message));
}

function outcomes(stop) {
  const said = ({ id, response, reaction }) =>
    html(
      "div.card.next",
      html("header", html("b", response ? "Agent" : "Person"), badge(response ?? reaction)),
      prose(stop.replies[id]),
    );
  const rows = stop.later.filter((row) => row.kind === "outcome");
  const { guess } = stop.outcome;
  if (rows.length === 0) return html("p.faint", "Nothing has been observed.");
  const guessed = html("p.faint.guess", "A guess, not a label: ", badge(guess));
  return [rows.map(said), guess !== "unobserved" && guessed];
}
