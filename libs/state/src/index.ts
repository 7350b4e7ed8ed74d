export { type Applied, apply, payloadOf } from "./apply.ts";
export { transitionOf } from "./change.ts";
export { eventsAfter } from "./events.ts";
export { beginGeneration, recoveredRoster } from "./generation.ts";
export { turnOf } from "./leases.ts";
export { limits } from "./limits.ts";
export { addPage, toPages } from "./pages.ts";
export { answerQuery, listKeys, listLeases } from "./reads.ts";
export { digest, hashRecord, recordsAfter } from "./records.ts";
export { isRefusal, type ReasonName, refuse } from "./refusal.ts";
export { keyReused, storedReceipt } from "./retries.ts";
export {
  configurationOf,
  defaultPolicy,
  memberOf,
  noRoster,
  votersOf,
  withMember,
  withoutMember,
} from "./roster.ts";
export { emptyState, type State } from "./state.ts";
export { traceIdOf } from "./traceparent.ts";
export { checkCommand, checkSize } from "./validation.ts";
