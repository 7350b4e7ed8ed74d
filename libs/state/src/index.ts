export { type Applied, apply, type Preparation, prepare } from "./apply.ts";
export { applyDetails, digest, hashRecord, recordsAfter, replacementDetails } from "./audit-chain.ts";
export { admitBatch } from "./batch.ts";
export { heirOf } from "./bequest.ts";
export { usedBytes } from "./byte-limit.ts";
export { transitionOf } from "./change.ts";
export type { Timed } from "./context.ts";
export { checkFilter, type EventFilter, filterOf } from "./event-filter.ts";
export { eventBytes, eventsAfter, subjectOf } from "./events.ts";
export { beginGeneration, recoveredRoster } from "./generation.ts";
export { grantOfTicket } from "./grants.ts";
export { assignmentChanged, assignmentOf, countUnowned, getGroup, listGroups } from "./groups/reads.ts";
export { turnOf } from "./leases.ts";
export { limits } from "./limits.ts";
export { addPage, toPages } from "./pages.ts";
export { clusterVersionIn, encodePayload, payloadOf } from "./payload.ts";
export { listPresences, turnsOf } from "./presence-reads.ts";
export { presenceEnded } from "./presences.ts";
export { answerQueries, holdersOf, listKeys, listLeases, listRecords } from "./reads.ts";
export { isRefusal, type ReasonName, refuse } from "./refusal.ts";
export { extraBytes, refusedResult, weightOf } from "./results.ts";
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
export { everythingTimed, timingOf } from "./timing.ts";
export { checkTokens } from "./tokens.ts";
export { traceIdOf } from "./traceparent.ts";
export { checkName, checkSize, countNames } from "./validation.ts";
export { checkVersion, clusterVersionOf, describeOutdated, maxVersionOf, newestClusterVersion } from "./versions.ts";
