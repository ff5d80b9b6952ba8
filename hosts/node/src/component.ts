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
export class Instance {
  readonly #root = instantiate(compiled, {});
  #trapped = false;

  /** Once true, every call fails. */
  get trapped(): boolean {
    return this.#trapped;
  }

  /** Every call into the instance, or into one of its resources, goes through here. */
  call<T>(enter: (supervisor: Root["supervisor"]) => T): T {
    try {
      return enter(this.#root.supervisor);
    } catch (error) {
      if (this.#root._util.isComponentError(error)) throw error;
      // Unless it is stopped, the garbage collector enters it again to drop its resources, and a
      // trap there would end the harness.
      this.#trapped = true;
      this.#root._util.stop();
      throw new Trap("the component trapped", { cause: error });
    }
  }
}

/** A panic, or a lack of stack or memory. */
export class Trap extends Error {}
