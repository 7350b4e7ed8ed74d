import { observeShares, type Runtime } from "@quorate/runtime";
import { finding, shellWord } from "@quorate/state/findings";
import type { OpenCalls } from "./edge/open-calls.ts";
import type { Authenticator } from "./identity/authenticator.ts";
import type { Authority } from "./logic/authority.ts";

export interface Watched {
  readonly authority: Authority;
  readonly authenticator: Authenticator;
  readonly calls: OpenCalls;
  /** The directory with the principals file. */
  readonly credentials: string;
}

/** Tells the probes, the metrics and `quorate doctor` how this authority stands. */
export function watchAuthority(
  { vitals, meter }: Runtime,
  { authority, authenticator, calls, credentials }: Watched,
): void {
  // Ready does not wait for a leader: `bootstrap` needs an authority, and so does `status` when the quorum is lost.
  vitals.requires(() =>
    authority.condition().nodesAnswering === 0 ? "no node answers: check that they run, and check --nodes" : "",
  );
  vitals.add(() => authority.condition().findings);
  vitals.add(() => {
    const { failure } = authenticator;
    const message = `it goes on with the tokens that it last read, and could not start again: ${failure}`;
    return failure
      ? [finding("tokens", message, `quorate token list --credentials ${shellWord(credentials)}`, true)]
      : [];
  });
  observeShares(meter, () => [...authority.condition().shares, ...calls.report()]);
  meter
    .createObservableGauge("quorate_authority_nodes_answering", { description: "Nodes that answer this authority" })
    .addCallback((gauge) => {
      const { nodesAnswering } = authority.condition();
      if (nodesAnswering !== undefined) gauge.observe(nodesAnswering);
    });
}
