/** Loads the WASM component, which makes every decision. */

import { readFileSync } from "node:fs";
import { instantiate, type Root } from "#component/turnproof.js";

export type * as Io from "#component/interfaces/turnproof-supervisor-io.js";
export type * as Core from "#component/interfaces/turnproof-supervisor-supervisor.js";

const modules = new Map<string, WebAssembly.Module>();

function compiled(file: string): WebAssembly.Module {
  const url = new URL(`../component/${file}`, import.meta.url);
  const module = modules.get(file) ?? new WebAssembly.Module(readFileSync(url));
  modules.set(file, module);
  return module;
}

/** An instance with a memory of its own. Only the first one costs a compilation. */
export function newInstance(): Root {
  // Unless it is stopped, collecting a resource of a trapped instance throws, and that ends dsh.
  const instance: Root = instantiate(compiled, {}, undefined, {
    onTrap: () => instance._util.stop(),
  });
  return instance;
}
