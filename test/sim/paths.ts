/** The rare paths that a run of many seeds must reach. If one never is, the simulator has gone blind there. */
export const requiredPaths: readonly string[] = [
  "a configuration was truncated",
  "a leader inherited a joint configuration",
  "a leader gave up its own vote",
  "an outgoing voter campaigned",
  "a snapshot fell inside a transition",
  "a snapshot was installed",
  "a node started from its older snapshot",
  "a node stopped on a failed write",
  "a link flapped under a live leader",
  ...["add", "promote", "demote", "remove", "replace", "update", "reseat", "join", "transfer", "policy"].map(
    (command) => `${command} committed`,
  ),
  ...["promote", "replace", "transfer", "resume-leases"].map((command) => `automatic ${command} committed`),
  ...[
    "TRANSITION_IN_FLIGHT",
    "QUORUM_AT_RISK",
    "BELOW_TARGET",
    "LEARNER_NOT_READY",
    "MEMBER_OWNS_KEYS",
    "STALE_ROSTER",
    "OUTCOME_UNKNOWN",
  ].map((reason) => `${reason} was answered`),
  "a retry got the first receipt",
  "a status was marked stale",
  "a retried batch was in the log twice",
  "keys went to an heir",
  "a lease expired",
  "an expiry lost to a renewal",
  "a lease went to the first in line",
  "a node crashed during its recovery",
  "a recovery lost committed entries",
  "an omitted member was shut out",
];

/** Fewer seeds than this are not expected to reach every path. */
export const seedsForAllPaths = 500;
