export { type Applied, apply, type Preparation, prepare } from "./apply.ts";
export { admitBatch } from "./batch.ts";
export { usedBytes } from "./byte-limit.ts";
export { transitionOf } from "./change.ts";
export type { Timed } from "./context.ts";
export { eventBytes, eventsAfter, subjectOf } from "./events.ts";
export { beginGeneration, recoveredRoster } from "./generation.ts";
export { isTimed, turnOf } from "./leases.ts";
export { limits } from "./limits.ts";
export { addPage, toPages } from "./pages.ts";
export { clusterVersionIn, encodePayload, payloadOf } from "./payload.ts";
export { listPresences, turnsOf } from "./presence-reads.ts";
export { presenceEnded } from "./presences.ts";
export { answerQuery, listKeys, listLeases } from "./reads.ts";
export { digest, hashRecord, recordsAfter } from "./records.ts";
export { isRefusal, type ReasonName, refuse } from "./refusal.ts";
export { refusedResult, weightOf } from "./results.ts";
export { keyReused, storedReceipt } from "./retries.ts";
export {
  configurationOf,
  defaultPolicy,
  maxLeaseMs,
  memberOf,
  noRoster,
  votersOf,
  withMember,
  withoutMember,
} from "./roster.ts";
export { Share } from "./share.ts";
export { formatBytes } from "./sizes.ts";
export { emptyState, type State } from "./state.ts";
export { digestState } from "./state-digest.ts";
export { clockGeneration, epochPast, generationAfter } from "./succession.ts";
export { traceIdOf } from "./traceparent.ts";
export { checkSize } from "./validation.ts";
export { checkVersion, clusterVersionOf, describeOutdated, maxVersionOf, newestClusterVersion } from "./versions.ts";
