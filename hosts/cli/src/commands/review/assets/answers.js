// The answers that the report opens with.

import { html } from "./dom.js";
import { rate } from "./figures.js";
import { count } from "./words.js";

const MAX_RANKED = 5;

export function answers({ worth, worst_models, worst_rules, cost }) {
  const responses = ["fixed", "retracted", "disputed", "ignored"].map((it) => `${worth[it]} ${it}`);
  const tokens = (number) => count(number, "token");
  return html(
    "div.answers",
    card(
      "Is it worth it?",
      html("p", `${count(worth.steers, "steer")} called for, ${worth.delivered} delivered:`),
      html("p", responses.join(", ")),
      line("Precision, by the labels", rate(worth.precision)),
    ),
    card(
      "What does it cost?",
      line("The hook's time", usual(cost.hook_ms, "stop", duration)),
      line("The agent's time", usual(cost.after_steer_ms, "steer", duration)),
      line("The agent's tokens", usual(cost.after_steer_tokens, "steer", tokens)),
    ),
    ranking("Which model does worst?", "False claims, of its stops with a claim", worst_models),
    ranking("Which rule does worst?", "Wrong objections, of the labelled ones", worst_rules),
  );
}

function card(question, ...children) {
  return html("div.card", html("h2", question), children);
}

function line(name, figure) {
  return html("p.line", html("span", name), figure);
}

function ranking(question, measure, { verdict, ranked }) {
  const measured = ranked.filter((it) => it.rate.estimate).slice(0, MAX_RANKED);
  const lines = measured.map((it) => line(it.name, rate(it.rate)));
  return card(question, html("p", html("b", verdict)), html("p.faint", measure), lines);
}

function usual(figures, noun, unit) {
  if (!figures) return html("span.faint", "not measured yet");
  const { of, median, p95, total } = figures;
  const more = ` 95% within ${unit(p95)}, ${unit(total)} in ${count(of, noun)}`;
  return html("span", html("b", `${unit(median)} a ${noun}`), html("span.faint", more));
}

function duration(ms) {
  if (ms < 1000) return `${ms} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60_000)} min`;
}
