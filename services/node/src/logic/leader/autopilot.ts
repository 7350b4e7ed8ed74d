import type { Proposal, View } from "@quorate/api/internal/v1/control";
import type { Member } from "@quorate/api/storage/v1/log";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import { applicationLapseMs, automatic, reconcile } from "@quorate/policy";
import { withMember } from "@quorate/state";
import type { Sightings } from "../peers/sightings.ts";
import type { Replica } from "../replica.ts";
import type { Observer } from "../view.ts";
import type { Changes } from "./changes.ts";
import { createHealthLog } from "./health-log.ts";
import type { Proposer } from "./proposer.ts";

/** In election timeouts: how long a voter must be healthy before automation counts on it. */
const steadyTimeouts = 5;
/** The next leader goes on from the clock in the last entry, so a change of leader adds at most this to a maintenance. */
const clockEveryMs = 5000;

/** What a leader does unasked: record new disks, end a pause in leases or an abandoned apply, and reconcile the roster. */
export class Autopilot {
  readonly #replica: Replica;
  readonly #observer: Observer;
  readonly #changes: Changes;
  readonly #sightings: Sightings;
  readonly #proposer: Proposer;
  /** When this leader first saw the apply that is under way, or last heard that it is being run. */
  #applying: { readonly term: number; readonly fingerprint: string; at: number } | undefined;

  constructor(replica: Replica, observer: Observer, changes: Changes, sightings: Sightings, proposer: Proposer) {
    this.#replica = replica;
    this.#observer = observer;
    this.#changes = changes;
    this.#sightings = sightings;
    this.#proposer = proposer;
  }

  async run(): Promise<void> {
    const replica = this.#replica;
    while (!replica.stopped) {
      if (await replica.until(() => replica.current, replica.now() + 60_000)) await this.#lead(replica.term);
    }
  }

  sawApply(fingerprint: string): void {
    if (this.#applying?.fingerprint === fingerprint) this.#applying.at = this.#replica.now();
  }

  /** Acts at once on a new roster or a learner that is ready. Thresholds of time are looked for at intervals. */
  async #lead(term: number): Promise<void> {
    const replica = this.#replica;
    const { heartbeatMs, electionMs } = replica.settings;
    const { leasePauseEndsMs, leasePauseMs } = replica.state;
    const pauseEndsAt = replica.now() + this.#proposer.timeUntil(leasePauseEndsMs, leasePauseMs);
    const logHealth = createHealthLog(replica.ports.log);
    while (replica.leads(term)) {
      const [rosterIndex, ready] = [replica.state.rosterIndex, this.#readyLearners()];
      const view = this.#observer.view();
      logHealth(view);
      const proposal =
        this.#endAbandonedApply(view, term) ??
        this.#noteDisk(view) ??
        this.#endPause(view, pauseEndsAt) ??
        reconcile(view, steadyTimeouts * electionMs);
      const refusal = proposal && (await this.#carryOut(proposal));
      const refused = refusal !== undefined;
      this.#observer.automationRefusal = { term, message: refusal?.message ?? "" };
      this.#recordClock(term);
      const moved = (): boolean => replica.state.rosterIndex !== rosterIndex || this.#readyLearners() !== ready;
      const news = (): boolean => !replica.leads(term) || (!refused && moved());
      const { members, policy } = replica.state.roster;
      const atRest =
        members.every(({ voter, neverLead, maintenance }) => voter && !neverLead && !maintenance) &&
        !policy?.preferredLeaderZone;
      await replica.until(news, replica.now() + (refused || atRest ? electionMs : heartbeatMs));
    }
  }

  async #carryOut(proposal: Proposal): Promise<Refusal | undefined> {
    const { ports, settings } = this.#replica;
    const { command = "", target = "" } = proposal.change ?? {};
    const attributes = { "quorate.member": settings.name, "quorate.target": target };
    const span = command ? ports.tracer.root(`autopilot.${command}`, { always: true, attributes }) : undefined;
    const deadline = this.#replica.now() + 5 * settings.electionMs;
    const reply = await this.#changes.propose(proposal, span?.traceparent ?? "", deadline);
    span?.end(reply.case === "refusal" ? Reason[reply.value.reason] : undefined);
    return reply.case === "refusal" ? reply.value : undefined;
  }

  #recordClock(term: number): void {
    const replica = this.#replica;
    if (!replica.leads(term) || !replica.raft.mayPropose || this.#proposer.idleMs < clockEveryMs) return;
    if (replica.state.roster.members.some(({ maintenance }) => maintenance)) this.#proposer.append({ case: undefined });
  }

  #endAbandonedApply(view: View, term: number): Proposal | undefined {
    const { roster } = this.#replica.state;
    const fingerprint = roster.application?.fingerprint;
    const now = this.#replica.now();
    if (this.#applying?.term !== term || this.#applying.fingerprint !== fingerprint) {
      this.#applying = fingerprint === undefined ? undefined : { term, fingerprint, at: now };
    }
    if (!this.#applying || view.transition || now - this.#applying.at < applicationLapseMs) return undefined;
    const detail = `the apply by ${roster.application?.actor} was abandoned`;
    return automatic(view, "apply", "", { roster: { ...roster, application: undefined }, detail });
  }

  #noteDisk(view: View): Proposal | undefined {
    const { roster } = this.#replica.state;
    for (const member of roster.members) {
      if (member.disk !== "") continue;
      const disk = this.#newDiskOf(member);
      if (disk) return automatic(view, "", member.name, { roster: withMember(roster, { ...member, disk }) });
      this.#sightings.greet(member);
    }
    return undefined;
  }

  #newDiskOf(member: Member): string | undefined {
    return this.#observer.mismatch(member) ? undefined : this.#sightings.of(member)?.profile.identity?.disk;
  }

  #endPause(view: View, endsAt: number): Proposal | undefined {
    if (this.#replica.state.leasePauseMs === 0 || this.#replica.now() < endsAt) return undefined;
    return automatic(view, "resume-leases", "", { resumeLeases: true, detail: "the old leases have run out" });
  }

  /** How many learners have a disk to record, or have caught up. */
  #readyLearners(): number {
    let ready = 0;
    for (const member of this.#replica.state.roster.members) {
      if (member.voter) continue;
      if (member.disk === "" ? this.#newDiskOf(member) : this.#observer.isCaughtUp(member.name)) ready++;
    }
    return ready;
  }
}
