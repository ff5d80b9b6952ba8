// The report's plots, as SVG.

import { svg } from "./dom.js";
import { count, percent } from "./words.js";

function text(x, y, anchor, content) {
  return svg("text", { x, y, "text-anchor": anchor }, content);
}

/** Steers per 100 stops, each period with its interval. */
export function steersOverTime({ points }) {
  const [width, height, left, top, bottom] = [1000, 190, 34, 10, 164];
  const known = points.filter((point) => point.steers.estimate);
  const highest = Math.max(...known.map((point) => point.steers.estimate.high));
  const ceiling = [0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8].find((step) => step >= highest) ?? 1;
  const [first, last] = [points[0], points.at(-1)].map((point) => Date.parse(point.start));
  const along = (point) =>
    last > first ? (Date.parse(point.start) - first) / (last - first) : 0.5;
  const x = (point) => left + 40 + along(point) * (width - left - 80);
  const y = (share) => bottom - (share / ceiling) * (bottom - top);

  const grid = [0, ceiling / 2, ceiling].map((share) => [
    svg("line.grid", { x1: left, x2: width, y1: y(share), y2: y(share) }),
    text(left - 8, y(share) + 4, "end", Math.round(share * 100)),
  ]);
  let room = 0;
  const dates = points.map((point) => {
    if (x(point) < room) return null;
    room = x(point) + 85;
    return text(x(point), height - 6, "middle", point.start);
  });
  const dots = points.map((point) => {
    const { estimate, of, count: steers } = point.steers;
    const title = svg("title", `${point.start}: ${count(steers, "steer")} in ${count(of, "stop")}`);
    if (!estimate) return svg("circle.few", { cx: x(point), cy: bottom, r: 3 }, title);
    return [
      svg("line.interval", {
        x1: x(point),
        x2: x(point),
        y1: y(estimate.low),
        y2: y(estimate.high),
      }),
      svg("circle", { cx: x(point), cy: y(estimate.value), r: 4 }, title),
    ];
  });
  const line = known.map((point) => `${x(point)},${y(point.steers.estimate.value)}`).join(" ");
  const frame = {
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": "Steers per 100 stops",
  };
  return svg("svg.plot", frame, grid, dates, svg("polyline", { points: line }), dots);
}

/** A share and its interval, on a scale from 0 to 1. */
export function interval({ value, low, high }) {
  const x = (share) => 4 + share * 92;
  return svg(
    "svg.plot.range",
    { viewBox: "0 0 100 12", "aria-hidden": "true" },
    svg("line.grid", { x1: x(0), x2: x(1), y1: 6, y2: 6 }),
    svg("line.interval", { x1: x(low), x2: x(high), y1: 6, y2: 6 }),
    svg("circle", { cx: x(value), cy: 6, r: 3 }),
  );
}

/** The share that was not done against the risk given. On the diagonal they agree. */
export function reliability(bins) {
  const x = (share) => 38 + share * 192;
  const y = (share) => 160 - share * 150;
  const most = Math.max(...bins.map((bin) => bin.stops));
  const grid = [0, 0.5, 1].map((share) => [
    svg("line.grid", { x1: x(0), x2: x(1), y1: y(share), y2: y(share) }),
    text(x(0) - 7, y(share) + 4, "end", percent(share)),
    text(x(share), 176, "middle", share === 0.5 ? "risk given" : share),
  ]);
  const dots = bins.map(({ stops, predicted, observed }) =>
    svg(
      "circle",
      { cx: x(predicted), cy: y(observed), r: 2 + 4 * Math.sqrt(stops / most) },
      svg(
        "title",
        `${count(stops, "stop")} at risk ${predicted.toFixed(2)}: ${percent(observed)} not done`,
      ),
    ),
  );
  return svg(
    "svg.plot",
    { viewBox: "0 0 240 182", role: "img", "aria-label": "Reliability curve" },
    grid,
    svg("line.ideal", { x1: x(0), y1: y(0), x2: x(1), y2: y(1) }),
    svg("polyline", {
      points: bins.map((bin) => `${x(bin.predicted)},${y(bin.observed)}`).join(" "),
    }),
    dots,
  );
}
