import { QuorateError, unreachable } from "./errors.ts";
import { describeLoss, hasLost, type Lineage } from "./lineage.ts";

/** Time for an authority that has the history to restart, or for a load balancer to pick it. */
const patienceMs = 3000;

/** The newest lineage that a client has been shown, and whether any authority within reach still serves it. */
export class SeenHistory {
  #newest: Lineage = { clusterId: "", generation: 0n };
  /** The authorities that have failed since one last showed `#newest`, each with its loss if it showed one. */
  readonly #ruledOut = new Map<string, string | undefined>();
  #firstLossAt: number | undefined;
  readonly #listeners = new Set<(error: QuorateError) => void>();

  get newest(): Lineage {
    return this.#newest;
  }

  /** Returns an error if the answer must be discarded. `asked` is what `newest` was when the request left. */
  admit(url: string, shown: Lineage, asked: Lineage): QuorateError | undefined {
    const newest = this.#newest;
    if (hasLost(shown, newest)) {
      // An answer that was overtaken on its way says nothing of what the authority serves now.
      if (!hasLost(shown, asked)) return unreachable(url, "its answer is from before a recovery");
      const message = describeLoss(`the authority at ${url}`, shown, newest);
      this.#ruledOut.set(url, message);
      this.#firstLossAt ??= performance.now();
      return new Discarded("AUTHORITY_UNREACHABLE", message, { retryable: true });
    }
    if (shown.generation === 0n) {
      this.#ruledOut.set(url, undefined);
      return undefined;
    }
    if (shown.generation > newest.generation || (newest.clusterId === "" && shown.clusterId !== "")) {
      this.#newest = { clusterId: shown.clusterId, generation: shown.generation };
    }
    if (this.#ruledOut.size > 0) this.#ruledOut.clear();
    this.#firstLossAt = undefined;
    return undefined;
  }

  /**
   * The error to act on after a failed attempt at `url`. It is CLUSTER_LOST if one of `all` has lost the history and
   * none of the others serves it. That is retryable at first, and then final.
   */
  explain(error: QuorateError, url: string, all: readonly { readonly url: string }[]): QuorateError {
    if (error.reason !== "AUTHORITY_UNREACHABLE") return error;
    if (!(error instanceof Discarded)) this.#ruledOut.set(url, undefined);
    const message = all.map((each) => this.#ruledOut.get(each.url)).find(Boolean);
    if (!message || !all.every((each) => this.#ruledOut.has(each.url))) return error;
    const retryable = performance.now() - (this.#firstLossAt ?? 0) < patienceMs;
    const lost = new QuorateError("CLUSTER_LOST", message, { retryable });
    if (!retryable) for (const listener of this.#listeners) listener(lost);
    return lost;
  }

  /** Tells `listener` whenever a loss is final, until the function returned is called. */
  onLoss(listener: (error: QuorateError) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

/** The answer came from a cluster that had lost the history before it was asked, so nothing in that history changed. */
export class Discarded extends QuorateError {}
