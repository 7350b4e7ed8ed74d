import type { DescMethod, DescService } from "@bufbuild/protobuf";
import { AuditService } from "@quorate/api/v1/audit";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { TokenService } from "@quorate/api/v1/tokens";
import type { MembershipCommand } from "@quorate/policy";
import { mapOperations } from "@quorate/state/operations";
import type { Principal, Scope } from "../identity/principal.ts";

/** What an RPC asks of its caller. */
export interface Rule {
  /** The scope that the principal lacks for it, if any. */
  missing(principal: Principal): string | undefined;
  /** Set for a membership command, which is always traced, and audited under this name. */
  readonly command?: MembershipCommand["kind"];
  /** It may use the reserve of a share, so that no flood of other calls locks it out. */
  readonly urgent?: boolean;
}

type Rules<Service extends DescService> = Record<keyof Service["method"], Rule>;

function needs(scope: Scope): Rule {
  return { missing: ({ scopes }) => (scopes.includes(scope) ? undefined : scope) };
}

function change(command: MembershipCommand["kind"], scope: Scope = "administration:write"): Rule {
  return { ...needs(scope), command, urgent: true };
}

const administrationRead = { ...needs("administration:read"), urgent: true };
const ownershipRead = needs("ownership:read");
const ownershipWrite = needs("ownership:write");

const membership: Rules<typeof MembershipService> = {
  bootstrap: change("bootstrap"),
  addMember: change("add"),
  promoteMember: change("promote"),
  demoteMember: change("demote"),
  removeMember: change("remove"),
  replaceMember: change("replace"),
  updateMember: change("update"),
  reseatMember: change("reseat"),
  maintainMember: change("maintain"),
  resumeMember: change("resume"),
  applyRoster: change("apply"),
  compareRoster: administrationRead,
  join: change("join", "membership:join"),
  transferLeadership: change("transfer"),
  setPolicy: change("policy"),
  finishUpgrade: change("upgrade"),
  getPolicy: administrationRead,
  getStatus: administrationRead,
  watchStatus: administrationRead,
  diagnose: administrationRead,
  // A backup holds every key.
  backup: {
    missing: (principal) =>
      administrationRead.missing(principal) ??
      ownershipRead.missing(principal) ??
      (principal.prefix === "" ? undefined : "ownership:read with no prefix"),
    urgent: true,
  },
  getCaller: { missing: () => undefined, urgent: true },
};

const ownership: Rules<typeof OwnershipService> = {
  ...mapOperations(({ scope, urgent }) => ({ ...needs(scope), urgent })),
  listKeys: ownershipRead,
  listLeases: ownershipRead,
  listPresences: ownershipRead,
  listRecords: ownershipRead,
  listGroups: ownershipRead,
  getGroup: ownershipRead,
  getAssignment: ownershipWrite,
  resumeLeases: change("resume-leases"),
  revokeLease: change("revoke-lease"),
  watch: ownershipRead,
  observeLease: ownershipRead,
  // Either scope opens the stream, and each request on it is checked for its own.
  execute: {
    missing: (principal) =>
      ownershipRead.missing(principal) && ownershipWrite.missing(principal) && "ownership:read or ownership:write",
  },
};

const audit: Rules<typeof AuditService> = {
  listRecords: administrationRead,
  followRecords: administrationRead,
  getVoters: administrationRead,
  verifyChain: administrationRead,
};

const tokens: Rules<typeof TokenService> = {
  createToken: change("create-token"),
  listTokens: { ...needs("administration:write"), urgent: true },
  revokeToken: change("revoke-token"),
};

const rules: Record<string, Record<string, Rule>> = {
  [MembershipService.typeName]: membership,
  [OwnershipService.typeName]: ownership,
  [AuditService.typeName]: audit,
  [TokenService.typeName]: tokens,
};

/** Called for every RPC at start-up, so an authority with an unguarded RPC does not start. */
export function ruleOf({ parent, name, localName }: DescMethod): Rule {
  const rule = rules[parent.typeName]?.[localName];
  if (rule === undefined) throw new Error(`${parent.typeName}/${name} has no scope`);
  return rule;
}
