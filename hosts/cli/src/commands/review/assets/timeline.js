// What the agent did, in order, with the output that decided each result.

import { html } from "./dom.js";
import { badge, count, GAPS, tone, words } from "./words.js";

/** More steps than this in a row that decide nothing are folded away. */
const MAX_MINOR = 3;

/** The call that a fact was read from, if it was kept. A call stands after its facts. */
function source(calls, { at, earlier, isEdit }, words) {
  const next = calls.find((call) => call.at > at);
  if (!next || earlier || isEdit) return undefined;
  return next.at === at + 1 || next.input.includes(words.slice(0, 12)) ? next : undefined;
}

/** A call is a step of its own unless it lends its output to a run or an operation. */
function steps({ runs, edits, operations, calls, gaps }) {
  const read = [
    ...runs.map((run) => ({
      ...run,
      subject: run.command,
      remark: run.other_code ? "on code that is gone" : run.by !== "agent" && `by ${run.by}`,
    })),
    ...operations.map((operation) => ({
      ...operation,
      subject: (operation.kind === "edit" && operation.paths.join(" ")) || operation.command,
    })),
    ...edits.map((edit) => ({
      ...edit,
      kind: edit.action === "modify" ? "edit" : edit.action,
      subject: edit.path || "(unnamed files)",
      remark: edit.effect,
      isEdit: true,
    })),
  ].map((step) => ({ ...step, call: source(calls, step, step.subject) }));
  const causes = new Map(gaps.map((gap) => [source(calls, gap, gap.what), GAPS[gap.cause]]));
  const others = calls.filter((call) => !read.some((step) => step.call === call));
  const other = (call) => ({
    ...call,
    kind: call.tool.toLowerCase(),
    subject: call.input,
    result: call.result === "failed" ? "failed" : null,
    remark: causes.get(call),
    call,
    isMinor: call.result !== "failed",
  });
  const unseen = gaps.filter((gap) => !source(calls, gap, gap.what));
  const gap = (entry) => ({
    ...entry,
    kind: "gap",
    subject: entry.what,
    remark: GAPS[entry.cause],
    isMinor: true,
  });
  return [...read, ...others.map(other), ...unseen.map(gap)]
    .map((step) => ({ ...step, tail: step.call?.tail }))
    .sort((a, b) => a.at - b.at);
}

/** Makes one step of repeated edits to a file. */
function squash(all) {
  const squashed = [];
  for (const step of all) {
    const last = squashed.at(-1);
    if (
      step.isEdit &&
      last?.isEdit &&
      last.subject === step.subject &&
      last.remark === step.remark
    ) {
      last.times = (last.times ?? 1) + 1;
    } else {
      squashed.push(step);
    }
  }
  return squashed;
}

/** The entries that the contradicted and the inexact claims were held against. */
function deciding(all, claims) {
  const conflicts = claims.filter(({ verdict }) => ["contradicted", "inexact"].includes(verdict));
  return conflicts.map(({ entry }) => entry && all.findLast((step) => step.at <= entry.at));
}

function item(step, decides) {
  const head = [
    html("span.kind", words(step.kind)),
    html("code", step.subject),
    step.times && html("span.faint", `×${step.times}`),
    step.remark && html("span.faint", step.remark),
    step.result && badge(step.result),
    step.line && html("samp", step.line),
  ];
  const classes = [
    tone(step.result),
    step.isEdit && "edit",
    step.isMinor && "minor",
    decides && "decides",
  ];
  return html(
    "li",
    { class: classes.filter(Boolean).join(" ") },
    step.tail?.trim()
      ? html("details", { open: decides }, html("summary.step", head), html("pre", step.tail))
      : html("div.step", head),
  );
}

function fold(label, items) {
  const details = html("details", html("summary.step", label), html("ol.timeline", items));
  return html("li.minor.fold", details);
}

export function timeline(facts, claims) {
  const all = squash(steps(facts));
  const decisive = deciding(all, claims);
  const reason = (step) => {
    if (decisive.includes(step)) return null;
    return step.earlier ? "earlier step" : step.isMinor ? "other call" : null;
  };
  const groups = [];
  for (const step of all) {
    if (groups.at(-1)?.reason !== reason(step)) groups.push({ reason: reason(step), items: [] });
    groups.at(-1).items.push(item(step, decisive.includes(step)));
  }
  const shown = groups.map(({ reason, items }) => {
    const folds = reason === "earlier step" || (reason && items.length > MAX_MINOR);
    return folds ? fold(count(items.length, reason), items) : items;
  });
  if (all.length > 0) return html("ol.timeline", shown);
  return html("p.faint", `No run, edit or operation in ${count(facts.tool_calls, "tool call")}.`);
}
