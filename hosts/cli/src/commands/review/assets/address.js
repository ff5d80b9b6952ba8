// The page's state is its address: the view, the filters, the costs and the open stop. So a reload,
// Back and a bookmark all lead to the same place.

const COSTS = ["wrong-stop", "wrong-continue"];

export function address() {
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { view = "queue", stop, ...rest } = fields;
  const pick = (isCost) =>
    Object.fromEntries(Object.entries(rest).filter(([name]) => COSTS.includes(name) === isCost));
  return { view, stop, filters: pick(false), costs: pick(true) };
}

/** `how` is `replaceState` for a change that Back should not stop at. */
export function go(change, how = "pushState") {
  const { view, stop, filters, costs } = { ...address(), ...change };
  const fields = Object.entries({ view, ...filters, ...costs, stop }).filter(([, value]) => value);
  const hash = `#${new URLSearchParams(fields)}`;
  if (hash !== location.hash) history[how](null, "", hash);
}

/** The filters as the server takes them. On the page, `until` includes its day. */
export function query() {
  const { filters } = address();
  return { ...filters, until: filters.until && `${filters.until}T23:59:59.999999` };
}
