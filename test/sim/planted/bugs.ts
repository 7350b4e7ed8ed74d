/** A file, text that occurs in it once, and what to put there instead. */
type Edit = readonly [file: string, before: string, after: string];

export interface PlantedBug {
  readonly area: string;
  readonly name: string;
  readonly edits: readonly Edit[];
}

const editor =
  (directory: string) =>
  (file: string, before: string, after = ""): Edit => [`${directory}/${file}.ts`, before, after];
const raft = editor("libs/raft/src");
const state = editor("libs/state/src");
const policy = editor("libs/policy/src");
const storage = editor("libs/storage/src");
const sdk = editor("libs/client/src/leases");
const worker = editor("libs/client/src/groups");
const node = editor("services/node/src/logic");

const area = (area: string, bugs: Record<string, Edit[]>) =>
  Object.entries(bugs).map(([name, edits]) => ({ area, name, edits }));

export const plantedBugs: readonly PlantedBug[] = [
  ...area("configuration", {
    "a truncated configuration still governs": [
      raft("log", "this.#configurations.filter((entry) => entry.index < index)", "this.#configurations"),
    ],
    "a second configuration is appended before the first commits": [
      raft("leader", " && core.commit >= core.log.configurationIndex;", ";"),
    ],
    "a leader configures before it has committed in its term": [
      raft("leader", "core.commit >= leader.openingIndex && "),
      node("leader/changes", "return current && raft.mayConfigure", "return raft.mayConfigure"),
      node("leader/autopilot", "replica.until(() => replica.current,", "replica.until(() => replica.leads(),"),
      node("leader/confirm", "replica.current && "),
    ],
    "a joint quorum ignores the old voters": [raft("quorum", "outgoing.length === 0 ? value", "true ? value")],
    "only the leader that entered a joint configuration leaves it": [
      raft("leader", "if (joint && ", "if (joint?.term === core.term && "),
    ],
    "a leader that removes itself counts itself in the new voters": [
      raft(
        "leader",
        "quorumValue(core.log.configuration,",
        "quorumValue({ ...core.log.configuration, voters: [...new Set([...core.log.configuration.voters, core.self.name])] },",
      ),
    ],
    "a voter that an uncommitted configuration drops does not campaign": [
      raft("election", "return log.configurationIndex > core.commit &&", "return false &&"),
    ],
    "a new disk takes the seat that has its name": [raft("configuration", " && seat.disk === who.disk")],
  }),
  ...area("election", {
    "a pre-vote raises the term": [
      raft("election", "  if (!preVote) {\n", "  if (preVote) core.term = term;\n  if (!preVote) {\n"),
    ],
    "a node that hears its leader still votes": [raft("election", "request.transfer || !hasLiveLeader(core)", "true")],
    "a vote goes to a candidate with a shorter log": [raft("election", " && isUpToDate(core, request)")],
    "a leader of a lower term gets no answer": [
      raft(
        "follower",
        "    acknowledge(core, from, { ...message, session: 0, round: 0 }, { accepted: false, index: 0 });\n",
      ),
    ],
  }),
  ...area("log", {
    "a late, short append cuts entries off": [
      raft(
        "follower",
        " || log.termAt(entry.index) === entry.term) return;",
        " || entry.index <= core.commit) return;",
      ),
    ],
    "a follower commits past what the append verified": [
      raft("follower", "Math.min(append.commit, verified)", "Math.min(append.commit, log.lastIndex)"),
    ],
    "an older term's entry commits by counting": [raft("leader", " || log.termAt(index) !== core.term")],
    "the leader counts itself before its write is durable": [
      raft("leader", "core.pending.durableIndex", "log.lastIndex"),
    ],
    "a follower acknowledges before its write is durable": [raft("follower", "sendWhenDurable", "send")],
    "a vote is sent before it is durable": [raft("election", "sendWhenDurable({ to: from,", "send({ to: from,")],
    "rewritten entries pass for written": [
      raft("pending", "    this.#firstUnwritten = Math.min(this.#firstUnwritten, index);\n"),
    ],
    "a node carries on after a failed write": [
      node("replica", "hardState, entries });", "hardState, entries }).catch(() => {});"),
    ],
  }),
  ...area("snapshot", {
    "a snapshot holds a later configuration": [
      node(
        "snapshots/snapshots",
        "raft.log.baseAt(replica.applied);",
        "{ ...raft.log.baseAt(replica.applied), configuration: raft.log.configurationEntry };",
      ),
    ],
    "a snapshot's checksum is not checked": [
      node("snapshots/format", "this.#checksum.finish(snapshot) !== snapshot.checksum", "this.#failure"),
    ],
  }),
  ...area("client", {
    "a read needs no round": [node("leader/confirm", " && raft.confirmedRound >= round")],
    "a read needs no commit in the leader's term": [node("leader/confirm", "replica.current && ")],
    "losing leadership is taken to mean not committed": [
      node(
        "leader/proposer",
        "!replica.leads(waiter.term)) waiter.settle(unknown)",
        "!replica.leads(waiter.term)) waiter.settle(retry)",
      ),
    ],
  }),
  ...area("ownership", {
    "a retried batch applies again": [state("retries", "  if (first) return first;\n")],
    "a snapshot forgets the last epoch": [state("sections", "    epoch: state.epoch,\n")],
    "an expiry ends a lease that was renewed since": [state("leases", "grant.stamp === timed.stamp", "true")],
    "a lease is timed too short": [node("leader/lease-timer", "fullMs) : fullMs;", "fullMs) : fullMs * 0.7;")],
    "a new leader ends the leases that it inherits": [
      node("leader/lease-timer", "inherited || byClock ?", "inherited ? 0 : byClock ?"),
    ],
    "a key can be given to a member that is leaving": [state("keys", "if (state.nextRoster &&", "if (false &&")],
    "the leader trusts the authority's count of a removed member's keys": [
      node("leader/guards", "if (heirless.length === 0)", "if (true)"),
    ],
  }),
  ...area("presence", {
    "a closed connection frees confirmed leases": [
      state("presences", "[...presence.inLine, ...presence.granted.keys()]", "presence.claims.keys()"),
    ],
    "a late claim after its drop takes the lease": [state("presences", " || claim <= row.droppedThrough")],
    "an expiry ignores a later renewal of the presence": [
      state(
        "presences",
        "unrenewed(context.state, timed);\n  if (presence)",
        "context.state.presences.get(timed.id);\n  if (presence)",
      ),
    ],
    "a new leader gives leases their full time again": [
      node("leader/lease-timer", "inherited || byClock ?", "byClock ?"),
    ],
    "carried-over time ignores a later renewal": [state("presences", "endsMs: endOf(", "endsMs: row.endsMs || endOf(")],
    "two waiters in one entry share a ticket": [
      state("leases", "= nextSerial(context);", "= (nextSerial(context), context.index);"),
    ],
    "a share ignores the actor": [state("share", "const own = this.usedBy(actor);", "const own = this.#used;")],
    "the SDK counts from the answer": [sdk("presence", "this.#since = sentAt;", "this.#since = clock.now();")],
    "the SDK swallows a failed release": [
      sdk("presence", "await new Promise<void>((resolve) => clock.after(retryMs, resolve, true));", "return;"),
    ],
    "the SDK holds on to a lease that it is told is lost": [
      sdk("presence", 'this.#lose(claim, "it was revoked, or someone else released it");'),
    ],
    "a held-up claim confirms a grant that its client has not heard of": [
      sdk("presences", "wait && !claim.called", "false"),
    ],
    "the SDK does not wake a waiter whose place is lost": [sdk("presence", "[...granted, ...lost]", "granted")],
  }),
  ...area("records", {
    "a write ignores its expected version": [state("operations/records", "failed || epoch === undefined", "true")],
    "a free lease passes for any epoch": [
      state("conditions", "found === epoch)", "found === epoch || (!found && subject.case === 'lease'))"),
    ],
    "a refused transaction keeps its earlier operations": [
      state("operations/transact", "return inOperation(at, plan);", "return runAll(plans), inOperation(at, plan);"),
    ],
    "a recovery that lost writes keeps the records' versions": [
      state("generation", "if (founding.lossy) state.dataRecords", "if (false) state.dataRecords"),
    ],
  }),
  ...area("semaphores", {
    "a free permit goes to the last in line": [state("leases", "= line.slice(0,", "= line.toReversed().slice(0,")],
    "one permit's expiry ends the others": [state("leases", "? grant.endsMs <= state.clockMs :", "? true :")],
  }),
  ...area("groups", {
    "a past owner's checkpoint is accepted": [
      state("operations/workers", "partition?.epoch !== epoch", "!partition?.epoch"),
    ],
    "a checkpoint that was held up replaces a later one": [
      state("operations/workers", "sequence < partition.sequence", "false"),
    ],
    "a save that failed is reported as stored": [
      worker("partition-work", 'error.reason === "CONDITION_FAILED" && sequence < this.#sequence', "true"),
    ],
    "an overdue partition passes on before its owner's time is up": [
      state("groups/handover", "Number(dueMs) + ttlOf(state, worker) >", "Number(dueMs) >"),
    ],
    "partitions are given out during the pause after a recovery": [
      state("groups/handover", " || state.leasePauseMs > 0"),
    ],
    "a worker that comes back has shed its drain": [state("operations/workers", " || stillDrained")],
    "the SDK releases a partition while its handler runs": [worker("worker", "    await work?.ended;\n")],
  }),
  ...area("apply", {
    "an apply ignores another's claim": [
      policy("apply/plan", "application && application.fingerprint !== caller?.fingerprint", "false"),
    ],
    "automation goes on during an apply": [policy("reconcile", "const voters = application", "const voters = false")],
    "an abandoned claim never lapses": [node("leader/autopilot", "this.#endAbandonedApply(view, term) ??")],
    "every pruned member's keys go to the first heir": [
      state("bequest", "heirs.find(({ member }) => member === name)?.heir", "heirs[0]?.heir"),
    ],
  }),
  ...area("roles", {
    "a never-lead voter stays leader": [
      policy("leadership", "  if (member?.neverLead) return reluctance.neverLead;\n"),
    ],
    "maintenance counts on members that are in maintenance": [
      policy("maintenance", "works(name) && !away.includes(name)) >= 0", "works(name) && name !== away[0]) >= 0"),
    ],
    "maintenance begins on the leader": [policy("maintenance", "name === view.leader ?", "false ?")],
  }),
  ...area("policy", {
    "rebalancing makes swaps that gain nothing": [
      policy("automation/rebalancing", "gain(swap) >= 2", "gain(swap) >= 1"),
    ],
    "rebalancing takes a learner that an operator held": [
      policy("automation/rebalancing", "!spare.held || spare.heldByHealing", "true"),
    ],
    "rebalancing never takes back a voter that failed": [policy("automation/rebalancing", " || spare.heldByHealing")],
    "the leader is never found steady enough to demote": [
      policy("automation/demotion", "progressOf(view, view.leader).steadyMs < steadyMs", "true"),
    ],
    "a held learner is promoted": [policy("automation/promotion", "!voter && !held &&", "!voter &&")],
    "a change is not compared with the roster that was reviewed": [
      node("leader/changes", "if (replica.current && BigInt(rosterIndex) !== proposal.rosterIndex) return true;"),
    ],
  }),
  ...area("upgrade", {
    "an upgrade finishes while a member cannot follow": [
      node("leader/guards", "isMember ? maxVersionOf(profile) : 0", "isMember ? version : 0"),
    ],
    "an upgrade trusts what a silent member last said": [
      node("leader/guards", "await sightings.look(member)", "sightings.of(member)?.profile"),
    ],
    "a comparison is appended at version 1": [
      node("agreement/comparer", "      if (replica.clusterVersion < 2) continue;\n"),
    ],
    "the log goes to a link that has not proved its version": [
      node("peers/links", "needs <= (supports ?? 1)", "needs <= (supports ?? needs)"),
    ],
    "a node with an uncommitted upgrade does not answer an old leader": [
      node("peers/links", "isReply ? this.#replica.clusterVersion : "),
    ],
    "the finishing entry leaves a disk's format as it was": [
      storage("disk", "Math.max(format, clusterVersionIn(entry))", "format"),
    ],
    "an old authority is served after the finish": [
      node("connected-services", "service.maxClusterVersion >= this.#replica.clusterVersion", "true"),
    ],
    "a leader appends a caller's batch unread": [
      node("leader/proposer", "admitBatch(encoded, replica.logVersion)", "encoded"),
    ],
    "the new build words a refusal differently": [state("keys", ": assign it first", ": assign it")],
  }),
  ...area("agreement", {
    "a digest leaves out the keys": [
      state("state-digest", "      addAll(hash, planOf(", '      if (slice.name !== "keys") addAll(hash, planOf('),
    ],
    "a leader never doubts its own state": [
      node("agreement/comparer", "if (divergedAt === undefined)", "if (divergedAt === undefined || replica.leads())"),
    ],
    "digests of different indexes are compared": [
      policy("agreement", "each.index === index && each.digest", "each.digest"),
    ],
    "a reseat keeps the state that diverged": [
      node(
        "agreement/state-replacement",
        "this.#snapshots.startFrom(fetched, { ...replica.identity",
        "replica.become({ ...replica.identity",
      ),
    ],
  }),
  ...area("recovery", {
    "the founder prefers the shortest log": [node("recovery/survivors", ".sort(ahead)[0]", ".sort(ahead).at(-1)")],
    "epochs go on from the survivor's counter": [state("succession", "  state.epoch = generation;\n")],
    "a recovery that lost writes keeps the keys' epochs": [
      state("generation", "if (founding.lossy) state.keys", "if (false) state.keys"),
    ],
    "a clock that is behind goes on from the last epoch known": [
      state("succession", "epochPast(known) + (clock % unseenEpochs)", "known + 1n"),
    ],
    "any survivor counts toward overlapping every quorum": [
      node(
        "recovery/survivors",
        "disks.filter((disk) => whole.has(disk)).length",
        "Math.min(disks.length, whole.size)",
      ),
    ],
  }),
  ...area("machine", {
    "a disk that lost commits keeps its ID": [node("own-disk", "disk: random.id(), ")],
    "a node campaigns before anyone has called it": [raft("election", " || !core.environment.isReachable()")],
    "an answer to its own call proves a node's address": [node("peers/reachability", "wasDialled && ")],
  }),
];
