/** One stop or step while it is being judged. A slow check may go on after the turn has ended. */

export class Judging {
  /** Resolves when the harness should stop waiting, though the verdict is not there yet. */
  readonly released: Promise<void>;
  /** What to tell the person then. */
  notice: string | undefined;
  /** `dropped`: the person cancelled the turn. `overtaken`: the session went on without the verdict. */
  #end: "dropped" | "overtaken" | undefined;
  #isReleased = false;
  #release = (): void => {};
  #timer: NodeJS.Timeout | undefined;
  readonly #started = Date.now();
  readonly #turn: AbortSignal;
  readonly #checks = new AbortController();
  readonly #drop = (): void => this.#finish("dropped");

  constructor(turn: AbortSignal) {
    this.#turn = turn;
    this.released = new Promise((resolve) => {
      this.#release = resolve;
    });
    if (turn.aborted) this.#drop();
    turn.addEventListener("abort", this.#drop);
  }

  get end(): "dropped" | "overtaken" | undefined {
    return this.#end;
  }

  get isReleased(): boolean {
    return this.#isReleased;
  }

  /** Aborted when a running check is to be ended. */
  get signal(): AbortSignal {
    return this.#checks.signal;
  }

  /** Lets the turn end once the stop has taken `ms` in all. */
  releaseAfter(ms: number, notice?: string): void {
    this.notice = notice;
    clearTimeout(this.#timer);
    const release = (): void => {
      this.#isReleased = true;
      this.#release();
    };
    this.#timer = setTimeout(release, this.#started + ms - Date.now());
  }

  overtake(): void {
    this.#finish("overtaken");
  }

  /** The harness is no longer waiting, so what becomes of its turn no longer matters. */
  leaveTurn(): void {
    clearTimeout(this.#timer);
    this.#turn.removeEventListener("abort", this.#drop);
  }

  #finish(end: "dropped" | "overtaken"): void {
    this.#end ??= end;
    this.#checks.abort();
  }
}
