/** Carries a follow-up's request. */

import { readFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import * as tls from "node:tls";
import type { Io } from "./component.js";
import { describe } from "./errors.js";
import { jevKeys, variable } from "./home.js";

const BODY_BYTES = 1 << 20;

export function secret(credential: Io.Credential): string | undefined {
  if (credential.tag === "variable") return variable(credential.val);
  return credential.tag === "jev" ? jevKeys()[0] : undefined;
}

/** Node.js 22.15 and later can list the system's certificates. */
const stores: { rootCertificates: readonly string[]; getCACertificates?(store: string): string[] } =
  tls;

/** Node.js's own authorities, the system's, and those in `SSL_CERT_FILE`. */
function authorities(): string[] {
  const file = variable("SSL_CERT_FILE");
  const known = ["default", "system"].flatMap((store) => stores.getCACertificates?.(store) ?? []);
  return [...stores.rootCertificates, ...known, ...(file ? [readFileSync(file, "utf8")] : [])];
}

function send(
  url: string,
  options: http.RequestOptions,
  body: string,
): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = url.startsWith("https:")
      ? https.request(url, { ...options, ca: authorities() }, resolve)
      : http.request(url, options, resolve);
    request.on("error", reject).end(body);
  });
}

async function firstBytes(body: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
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
    const sent = {
      accept: "application/json",
      "content-type": "application/json",
      ...(key && { authorization: `Bearer ${key}` }),
    };
    const signal = AbortSignal.any([timeout, shutdown]);
    const response = await send(
      request.url,
      { method: "POST", headers: sent, signal },
      request.body,
    );
    const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [
      name,
      blank(String(value)),
    ]);
    const body = blank((await firstBytes(response)).toString());
    return { tag: "ok", val: { status: response.statusCode ?? 0, headers, body } };
  } catch (error) {
    if (timeout.aborted) return { tag: "err", val: { tag: "timed-out" } };
    const why = shutdown.aborted
      ? "the harness shut down before the reply came"
      : blank(describe(error));
    return { tag: "err", val: { tag: "failed", val: why } };
  }
}
