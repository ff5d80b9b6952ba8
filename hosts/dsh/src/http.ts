/** Carries a follow-up's request. */

import type { Io } from "./component.js";
import { describe } from "./errors.js";
import { jevKeys, variable } from "./home.js";

const BODY_BYTES = 1 << 20;

export function secret(credential: Io.Credential): string | undefined {
  if (credential.tag === "variable") return variable(credential.val);
  return credential.tag === "jev" ? jevKeys()[0] : undefined;
}

async function firstBytes({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= BODY_BYTES) break;
  }
  return Buffer.concat(chunks, Math.min(size, BODY_BYTES));
}

export async function post(
  request: Io.Request,
  shutdown: AbortSignal,
): Promise<Io.Result<Io.Response, Io.Unreachable>> {
  const key = secret(request.credential);
  const blank = (text: string): string => (key ? text.replaceAll(key, "[redacted]") : text);
  const timeout = AbortSignal.timeout(request.timeoutMs);
  try {
    const response = await fetch(request.url, {
      method: "POST",
      headers: {
        accept: "application/json",
        "content-type": "application/json",
        ...(key && { authorization: `Bearer ${key}` }),
      },
      body: request.body,
      redirect: "manual",
      signal: AbortSignal.any([timeout, shutdown]),
    });
    const headers: [string, string][] = [];
    response.headers.forEach((value, name) => void headers.push([name, blank(value)]));
    const body = blank((await firstBytes(response)).toString());
    return { tag: "ok", val: { status: response.status, headers, body } };
  } catch (error) {
    if (timeout.aborted) return { tag: "err", val: { tag: "timed-out" } };
    const why = shutdown.aborted ? "dsh shut down before the reply came" : blank(describe(error));
    return { tag: "err", val: { tag: "failed", val: why } };
  }
}
