import { create } from "@bufbuild/protobuf";
import { ViewSchema } from "@quorate/api/internal/v1/control";
import { ProfileSchema } from "@quorate/api/internal/v1/peer";
import { Reason } from "@quorate/api/v1/errors";
import * as api from "@quorate/api/v1/membership";
import { ResumeLeasesRequestSchema, RevokeLeaseRequestSchema } from "@quorate/api/v1/ownership";
import { Health } from "@quorate/api/v1/roster";
import { CreateTokenRequestSchema, RevokeTokenRequestSchema } from "@quorate/api/v1/tokens";
import { defaultPolicy, isRefusal, newestClusterVersion } from "@quorate/state";
import { parseCommand, review, type Situation } from "../index.ts";

export const clusterId = "c".repeat(32);
export const down = { health: Health.UNREACHABLE, problem: "no answer" };
export const transition = { command: "promote", target: "x", actor: "admin" };

export function diskOf(name: string): string {
  return Buffer.from(name).toString("hex").padStart(32, "0");
}

/** What a node says of itself. It is blank unless the identity says otherwise. */
export function profile(name: string, identity = {}) {
  return create(ProfileSchema, {
    address: `${name}:7000`,
    identity: { name, disk: diskOf(name), ...identity },
    maxClusterVersion: newestClusterVersion,
  });
}

/**
 * A healthy cluster that `a` leads. In `a b@east +c +d! +e!?`, b is in a zone, `+` marks a learner,
 * `!` a hold, `?` an unfinished reseat, `^` never-lead and `~` maintenance. Each member is at `NAME:7000`.
 */
export function situation(
  spec: string,
  { policy, members = {}, progress = {}, occupants = {}, clusterVersion = newestClusterVersion, ...rest } = {},
): Situation {
  const parsed = spec.split(" ").map((word) => {
    const [, learner, name, zone = "", marks] = /^(\+?)(\w+)(?:@(\w+))?([!?^~]*)$/.exec(word);
    const role = { voter: !learner, held: marks.includes("!"), reseating: marks.includes("?") };
    const duty = { neverLead: marks.includes("^"), maintenance: marks.includes("~") ? { endsMs: 60_000n } : undefined };
    return { name, zone, ...duty, address: `${name}:7000`, disk: diskOf(name), ...role, ...members[name] };
  });
  const view = create(ViewSchema, {
    clusterId,
    generation: 1n,
    leader: "a",
    rosterIndex: 9n,
    roster: { version: 4n, clusterVersion, members: parsed, policy: { ...defaultPolicy, targetVoters: 3, ...policy } },
    progress: parsed.map(({ name }) => ({ name, health: Health.HEALTHY, ...progress[name] })),
    ...rest,
  });
  const caller = { actor: "admin", fingerprint: "f", traceparent: "" };
  return { view, roster: view.roster, caller, occupants: new Map(Object.entries(occupants)) };
}

const schemas = {
  bootstrap: api.BootstrapRequestSchema,
  add: api.AddMemberRequestSchema,
  promote: api.PromoteMemberRequestSchema,
  demote: api.DemoteMemberRequestSchema,
  remove: api.RemoveMemberRequestSchema,
  replace: api.ReplaceMemberRequestSchema,
  update: api.UpdateMemberRequestSchema,
  reseat: api.ReseatMemberRequestSchema,
  maintain: api.MaintainMemberRequestSchema,
  resume: api.ResumeMemberRequestSchema,
  apply: api.ApplyRosterRequestSchema,
  join: api.JoinRequestSchema,
  transfer: api.TransferLeadershipRequestSchema,
  policy: api.SetPolicyRequestSchema,
  upgrade: api.FinishUpgradeRequestSchema,
  "resume-leases": ResumeLeasesRequestSchema,
  "revoke-lease": RevokeLeaseRequestSchema,
  "create-token": CreateTokenRequestSchema,
  "revoke-token": RevokeTokenRequestSchema,
};

export function parse(kind: string, fields = {}) {
  return parseCommand({ kind, request: create(schemas[kind], fields) });
}

export function decide(given: Situation, kind: string, fields = {}) {
  const command = parse(kind, fields);
  return isRefusal(command) ? command : review(given, command);
}

/** A refusal's reason, or the roster after a step in the notation of `situation`. */
export function show(decision): string {
  if (isRefusal(decision)) return Reason[decision.reason];
  if (decision.successor) return `${decision.successor} leads`;
  const words = decision.roster?.members.map(
    ({ name, zone, voter, held, reseating, neverLead, maintenance }) =>
      `${voter ? "" : "+"}${name}${zone && `@${zone}`}${held ? "!" : ""}${reseating ? "?" : ""}${neverLead ? "^" : ""}${maintenance ? "~" : ""}`,
  );
  return words?.join(" ") ?? "no change";
}
