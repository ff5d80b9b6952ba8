/** What a harness's plugin gives the supervisor for one session. */

import type { Core } from "./component.js";

export interface Host {
  readonly harness: Core.Harness;
  readonly sessionId: string;
  readonly restraint?: Core.Restraint | undefined;
  /** The working directory, and the one in which the session began. */
  folders(): [now: string, first: string];
  /** Where the harness keeps the session, for the log. */
  transcriptPath(): string | undefined;
  /** The session's rows: those not taken before, or with `fromTop`, all of them. */
  rows(fromTop: boolean): Promise<Rows>;
  subagentLog(id: string): Promise<Buffer>;
  /** Shows text to the person, and not to the model. */
  tell(notice: string): void;
  /** Starts a new turn with a steer. A run that exits when its turn ends has no way to. */
  readonly wake?: ((steer: string) => void) | undefined;
  /** Wraps a program and its arguments so that they run in the agent's sandbox. */
  confine?(argv: string[], signal: AbortSignal): Promise<string[]>;
}

export interface Rows {
  readonly lines: Buffer[];
  /** The lines start at the top, even if that was not asked for. */
  readonly fromTop: boolean;
}

/** What `turnproof install` passes to a plugin. */
export interface Options {
  readonly shadow?: boolean;
}

export function line(row: object): Buffer {
  return Buffer.from(`${JSON.stringify(row)}\n`);
}

/** Finds the new rows in a list that the harness hands over whole, and may have cut back. */
export class RowCursor {
  #count = 0;
  #lastId: string | undefined;

  take<Row extends object>(rows: Row[], idOf: (row: Row) => string, wanted: boolean): Rows {
    const [seen, last] = [rows[this.#count - 1], rows.at(-1)];
    const fromTop = wanted || !seen || idOf(seen) !== this.#lastId;
    const lines = rows.slice(fromTop ? 0 : this.#count).map(line);
    [this.#count, this.#lastId] = [rows.length, last && idOf(last)];
    return { lines, fromTop };
  }
}
