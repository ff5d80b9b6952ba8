// Starts `opencode serve`, sends one prompt, and prints the last reply once the session is at rest.
// Usage: opencode.mjs PROGRAM new|latest PROMPT

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const [program, which, text] = process.argv.slice(2);
const server = spawn(program, ["serve", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill("SIGKILL"));
let address;
while (!address) address = String(await once(server.stdout, "data")).match(/http:\S+/)?.[0];

async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const reply = await fetch(address + path, options);
  if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
  return reply.json();
}

/** OpenCode does not wait for its plugins, so only the log says that a stop has been dealt with. */
function stops() {
  const folder = `${process.env.HOME}/.turnproof/log`;
  const files = existsSync(folder) ? readdirSync(folder) : [];
  const lines = files.flatMap((file) => readFileSync(`${folder}/${file}`, "utf8").split("\n"));
  return lines.filter(Boolean).map(JSON.parse).filter((row) => ["assessment", "error"].includes(row.kind));
}

const before = stops().length;
const { id } = which === "new" ? await ask("/session", {}) : (await ask("/session"))[0];
await ask(`/session/${id}/message`, { parts: [{ type: "text", text }] });
if (existsSync(`${process.env.HOME}/.config/opencode/plugins`)) {
  while (stops().length === before || stops().at(-1).action === "steer") await setTimeout(50);
}
const messages = await ask(`/session/${id}/message`);
console.log(messages.at(-1).parts.map((part) => part.text ?? "").join(""));
await ask("/instance/dispose", {});
process.exit();
