/** Work that no turn waits for, but that a shutdown does. */

/** dsh kills the process about 5 s into its shutdown. What is cut short needs a moment to be logged. */
const GRACE_MS = 4_000;

export class Background {
  readonly #pending = new Set<Promise<void>>();
  readonly #shutdown = new AbortController();

  /** `work` must not reject, and must end soon once its signal is aborted. */
  start(work: (signal: AbortSignal) => Promise<void>): void {
    const running = work(this.#shutdown.signal).finally(() => this.#pending.delete(running));
    this.#pending.add(running);
  }

  async flush(): Promise<void> {
    const timer = setTimeout(() => this.#shutdown.abort(), GRACE_MS);
    // A stop that is being judged may start a follow-up.
    while (this.#pending.size > 0) await Promise.all(this.#pending);
    clearTimeout(timer);
  }
}
