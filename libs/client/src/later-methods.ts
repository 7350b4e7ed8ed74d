import type { DescMethod } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { TokenService } from "@quorate/api/v1/tokens";
import { operations } from "@quorate/state/operations";
import type { Authority } from "./authorities.ts";
import { QuorateError } from "./errors.ts";

const { applyRoster, compareRoster, diagnose, finishUpgrade, maintainMember, resumeMember } = MembershipService.method;
const { getAssignment, getGroup, listGroups, listPresences, listRecords, observeLease, revokeLease } =
  OwnershipService.method;

const laterMethods: ReadonlySet<DescMethod> = new Set([
  ...[applyRoster, compareRoster, diagnose, finishUpgrade, maintainMember, resumeMember],
  ...[getAssignment, getGroup, listGroups, listPresences, listRecords, observeLease, revokeLease],
  ...TokenService.methods,
  ...Object.values(operations).flatMap(({ method, version }) => (version > 1 ? [method] : [])),
]);

/** An authority that lacks a call which came after cluster version 1 runs older software. */
export function explainMissing(error: QuorateError, method: DescMethod, { url }: Authority): QuorateError {
  if (error.code !== Code.Unimplemented || !laterMethods.has(method)) return error;
  return new QuorateError("UPGRADE_NEEDED", `the authority at ${url} is too old to know ${method.name}: upgrade it`);
}
