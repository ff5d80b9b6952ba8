// Calls the server. The page's own path holds the token, so relative addresses carry it.

async function call(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server has gone. Run `turnproof review` again.");
  });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error), { wasRefused: response.status === 400 });
  return body;
}

export function get(route, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return call(`${route}?${new URLSearchParams(given)}`);
}

export function post(route, body) {
  return call(route, { method: "POST", body: JSON.stringify(body) });
}
