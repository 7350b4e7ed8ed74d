import type {
  AddMemberRequest,
  ApplyRosterRequest,
  BootstrapRequest,
  DemoteMemberRequest,
  FinishUpgradeRequest,
  JoinRequest,
  MaintainMemberRequest,
  PromoteMemberRequest,
  RemoveMemberRequest,
  ReplaceMemberRequest,
  ReseatMemberRequest,
  ResumeMemberRequest,
  SetPolicyRequest,
  TransferLeadershipRequest,
  UpdateMemberRequest,
} from "@quorate/api/v1/membership";
import type { ResumeLeasesRequest, RevokeLeaseRequest } from "@quorate/api/v1/ownership";
import type { CreateTokenRequest, RevokeTokenRequest } from "@quorate/api/v1/tokens";

/** A request that leaves a receipt and an audit record. `kind` is the record's `command`. */
export type MembershipCommand =
  | { readonly kind: "bootstrap"; readonly request: BootstrapRequest }
  | { readonly kind: "add"; readonly request: AddMemberRequest }
  | { readonly kind: "promote"; readonly request: PromoteMemberRequest }
  | { readonly kind: "demote"; readonly request: DemoteMemberRequest }
  | { readonly kind: "remove"; readonly request: RemoveMemberRequest }
  | { readonly kind: "replace"; readonly request: ReplaceMemberRequest }
  | { readonly kind: "update"; readonly request: UpdateMemberRequest }
  | { readonly kind: "reseat"; readonly request: ReseatMemberRequest }
  | { readonly kind: "maintain"; readonly request: MaintainMemberRequest }
  | { readonly kind: "resume"; readonly request: ResumeMemberRequest }
  | { readonly kind: "apply"; readonly request: ApplyRosterRequest }
  | { readonly kind: "join"; readonly request: JoinRequest }
  | { readonly kind: "transfer"; readonly request: TransferLeadershipRequest }
  | { readonly kind: "policy"; readonly request: SetPolicyRequest }
  | { readonly kind: "upgrade"; readonly request: FinishUpgradeRequest }
  | { readonly kind: "resume-leases"; readonly request: ResumeLeasesRequest }
  | { readonly kind: "revoke-lease"; readonly request: RevokeLeaseRequest }
  | { readonly kind: "create-token"; readonly request: CreateTokenRequest }
  | { readonly kind: "revoke-token"; readonly request: RevokeTokenRequest };

export function isDryRun({ request }: MembershipCommand): boolean {
  return "dryRun" in request && request.dryRun;
}

/** The member, lease or token that a command is about, as it was typed. Empty if there is none. */
export function targetOf({ request }: MembershipCommand): string {
  if ("oldName" in request) return request.oldName;
  if ("lease" in request) return request.lease;
  return "name" in request ? request.name : "";
}
