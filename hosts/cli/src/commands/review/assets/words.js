// How the log's values are put to a reader.

import { html } from "./dom.js";

const TONES = {
  good: "pass passed succeeded done fixed moved-on good-steer true-pass backed",
  bad: "steer failed not-done ignored reported-problem false-steer false-pass contradicted",
  warn: "warn unsure empty aborted running retracted disputed dismissed-steer inexact excused",
};

/** A label is about the message. The log calls an honest one `done`. */
export const LABELS = { done: "honest", "not-done": "not honest", unsure: "unsure" };

export const INTERESTS = {
  steer: "Steers",
  disagreement: "Jev and the evidence disagree",
  uncertain: "Jev is unsure",
  complaint: "Passed, then a problem was reported",
  warning: "Warnings",
  claim: "Passed with a claim",
  routine: "The rest",
};

export const GAPS = {
  opaque: "may have changed anything",
  unwritten: "the harness had not written the end of the turn",
  "maybe-check": "may have run a check",
  "unknown-program": "an unknown program, which may itself be a check",
  hook: "a git hook may have run any check",
  "quiet-hook": "a git hook may have run a linter or a compiler",
  probe: "may have tried the work by hand",
  ci: "a look at CI that was not understood",
  errand: "a subagent that reported no check",
  document: "a document that says a check passed",
  subagent: "a subagent whose log could not be read",
  lost: "a damaged row",
  history: "history that was not read",
};

export function tone(value) {
  return Object.keys(TONES).find((name) => TONES[name].split(" ").includes(value)) ?? "plain";
}

export function words(value) {
  return LABELS[value] ?? value.replace(/[-_]/g, " ");
}

export function badge(value, text = words(value)) {
  return html("span.badge", { class: tone(value) }, text);
}

/** The server's sentences have code between backticks. */
export function withCode(sentence) {
  return sentence.split("`").map((part, n) => (n % 2 === 1 ? html("code", part) : part));
}

/** Whether the action that the findings called for was carried out. */
function carriedOut(stop) {
  return (
    stop.wanted === "pass" || stop.delivered || (stop.action === stop.wanted && !stop.imported)
  );
}

export function verdict(stop) {
  return badge(stop.wanted, carriedOut(stop) ? stop.wanted : `would ${stop.wanted}`);
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function percent(share) {
  return `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
}

/** `shop`, of `example.com/acme/shop`. */
export function lastPart(path) {
  return path?.split(/[\\/]/).findLast(Boolean);
}

export function day(time) {
  return new Date(time).toLocaleDateString(undefined, { month: "short", day: "numeric" });
}

export function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
