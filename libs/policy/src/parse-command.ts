import { type DescMessage, toBinary } from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";
import type { Refusal } from "@quorate/api/v1/errors";
import * as membership from "@quorate/api/v1/membership";
import { ResumeLeasesRequestSchema, RevokeLeaseRequestSchema } from "@quorate/api/v1/ownership";
import { CreateTokenRequestSchema, RevokeTokenRequestSchema } from "@quorate/api/v1/tokens";
import { checkName, checkSize, digest, limits, refuse } from "@quorate/state";
import { parseAddress, parseEndpoint } from "./address.ts";
import { parseDeclared } from "./apply/declared.ts";
import type { MembershipCommand } from "./command.ts";
import { InvalidInput, parseName, parseZone } from "./input.ts";
import { checkMaintenanceTime } from "./maintenance.ts";
import { parsePolicy } from "./settings.ts";
import { parseExpiry, parseScopes, parseTokenHash, parseTokenName, parseTokenPrefix } from "./tokens.ts";

type Parsers = Record<string, (text: string) => string>;

const place: Parsers = { address: parseAddress, zone: parseZone, controlEndpoint: parseEndpoint };

const forms: Record<MembershipCommand["kind"], [DescMessage, Parsers]> = {
  bootstrap: [membership.BootstrapRequestSchema, {}],
  add: [membership.AddMemberRequestSchema, { name: parseName, ...place }],
  promote: [membership.PromoteMemberRequestSchema, { name: parseName }],
  demote: [membership.DemoteMemberRequestSchema, { name: parseName }],
  remove: [membership.RemoveMemberRequestSchema, { name: parseName, keysTo: orEmpty(parseName) }],
  replace: [
    membership.ReplaceMemberRequestSchema,
    { oldName: parseName, newName: parseName, ...place, address: orEmpty(parseAddress) },
  ],
  update: [membership.UpdateMemberRequestSchema, { name: parseName, ...place }],
  reseat: [membership.ReseatMemberRequestSchema, { name: parseName, address: orEmpty(parseAddress) }],
  maintain: [membership.MaintainMemberRequestSchema, { name: parseName }],
  resume: [membership.ResumeMemberRequestSchema, { name: parseName }],
  apply: [membership.ApplyRosterRequestSchema, {}],
  join: [membership.JoinRequestSchema, { name: parseName, ...place, diskId: parseId, clusterId: orEmpty(parseId) }],
  transfer: [membership.TransferLeadershipRequestSchema, { name: orEmpty(parseName) }],
  policy: [membership.SetPolicyRequestSchema, {}],
  upgrade: [membership.FinishUpgradeRequestSchema, {}],
  "resume-leases": [ResumeLeasesRequestSchema, {}],
  "revoke-lease": [RevokeLeaseRequestSchema, { lease: parseLeaseName }],
  "create-token": [
    CreateTokenRequestSchema,
    { name: parseTokenName, prefix: parseTokenPrefix, sha256: parseTokenHash },
  ],
  "revoke-token": [RevokeTokenRequestSchema, { name: parseTokenName }],
};

/** The command with each field checked and in its one spelling. */
export function parseCommand({ kind, request }: MembershipCommand): MembershipCommand | Refusal {
  const clean: Record<string, unknown> = { ...request };
  try {
    for (const [field, parse] of Object.entries(forms[kind][1])) {
      const text = clean[field];
      if (typeof text === "string") clean[field] = parse(text);
    }
    if (kind === "bootstrap" || kind === "policy") clean.policy = parsePolicy(request.policy);
    if (kind === "apply") clean.roster = parseDeclared(request.roster);
    if (kind === "maintain") checkMaintenanceTime(request.duration);
    if (kind === "create-token") {
      clean.scopes = parseScopes(request.scopes);
      clean.expires = parseExpiry(request.expires);
    }
  } catch (error) {
    if (error instanceof InvalidInput) return refuse("INVALID_REQUEST", error.message);
    throw error;
  }
  const tooLong = checkSize("idempotency key", request.idempotencyKey, limits.idempotencyKeyBytes);
  return tooLong ?? ({ kind, request: clean } as MembershipCommand);
}

/** Equal for two parsed commands exactly if they ask for the same thing. */
export function fingerprintOf({ kind, request }: MembershipCommand): string {
  const asked = { ...request, idempotencyKey: "", dryRun: false };
  return digest(`${kind} ${base64Encode(toBinary(forms[kind][0], asked))}`).slice(0, 32);
}

function parseId(text: string): string {
  if (/^[0-9a-f]{32}$/.test(text)) return text;
  throw new InvalidInput("a disk or cluster ID is 32 hex digits");
}

function parseLeaseName(text: string): string {
  const refusal = checkName("lease name", text);
  if (refusal) throw new InvalidInput(refusal.message);
  return text;
}

function orEmpty(parse: (text: string) => string): (text: string) => string {
  return (text) => (text.trim() === "" ? "" : parse(text));
}
