import { create, type MessageInitShape } from "@bufbuild/protobuf";
import * as membership from "@quorate/api/v1/membership";
import { ResumeLeasesRequestSchema, RevokeLeaseRequestSchema } from "@quorate/api/v1/ownership";
import type { MembershipCommand } from "@quorate/policy";

const schemas = {
  bootstrap: membership.BootstrapRequestSchema,
  add: membership.AddMemberRequestSchema,
  promote: membership.PromoteMemberRequestSchema,
  demote: membership.DemoteMemberRequestSchema,
  remove: membership.RemoveMemberRequestSchema,
  replace: membership.ReplaceMemberRequestSchema,
  update: membership.UpdateMemberRequestSchema,
  reseat: membership.ReseatMemberRequestSchema,
  maintain: membership.MaintainMemberRequestSchema,
  resume: membership.ResumeMemberRequestSchema,
  apply: membership.ApplyRosterRequestSchema,
  join: membership.JoinRequestSchema,
  transfer: membership.TransferLeadershipRequestSchema,
  policy: membership.SetPolicyRequestSchema,
  upgrade: membership.FinishUpgradeRequestSchema,
  "resume-leases": ResumeLeasesRequestSchema,
  "revoke-lease": RevokeLeaseRequestSchema,
};

export function command<Kind extends keyof typeof schemas>(
  kind: Kind,
  fields: MessageInitShape<(typeof schemas)[Kind]> = {},
): MembershipCommand {
  return { kind, request: create(schemas[kind], fields) } as MembershipCommand;
}
