// Shows a message with its claims marked, and just enough Markdown to be easy on the eye.

import { html } from "./dom.js";

/** Each pattern's first group takes the style, and the rest of the match is hidden. */
const MARKDOWN = [
  ["block", /^```.*\n([\s\S]*?)\n```$/dgm],
  ["code", /`([^`\n]+)`/dg],
  ["strong", /\*\*([^*\n]+)\*\*/dg],
  ["link", /\[([^[\]\n]+)\]\([^()\s]+\)/dg],
  ["strong", /^#{1,6} (.+)$/dgm],
];

/** `marks` are `{ quote, kind }`. Where two overlap, the later one shows. */
export function prose(text, marks = []) {
  const styles = Array(text.length).fill("");
  for (const [style, pattern] of MARKDOWN) {
    for (const { indices } of text.matchAll(pattern)) {
      const [[start, end], [from, to]] = indices;
      if (/block|code/.test(styles[start])) continue;
      styles.fill("syntax", start, from).fill("syntax", to, end);
      for (let at = from; at < to; at++) styles[at] += ` ${style}`;
    }
  }
  const kinds = Array(text.length).fill("");
  for (const { quote, kind } of marks) {
    const start = quote ? text.indexOf(quote.trim()) : -1;
    if (start >= 0) kinds.fill(kind, start, start + quote.trim().length);
  }

  const styled = (start, end) =>
    stretches(styles, start, end, (style, from, to) => {
      if (style.startsWith("syntax")) return null;
      return style ? html("span", { class: style }, text.slice(from, to)) : text.slice(from, to);
    });
  const marked = (kind, from, to) =>
    kind ? html("mark", { class: kind, title: kind }, styled(from, to)) : styled(from, to);
  return html("div.prose", stretches(kinds, 0, text.length, marked));
}

/** Calls `render` for each stretch of equal `values`. */
function stretches(values, start, end, render) {
  const rendered = [];
  for (let from = start, to = start + 1; to <= end; to++) {
    if (to < end && values[to] === values[from]) continue;
    rendered.push(render(values[from], from, to));
    from = to;
  }
  return rendered;
}
