import { create } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { HandlerContext, ServiceImpl } from "@connectrpc/connect";
import type { GetStatusResponse, MembershipService } from "@quorate/api/v1/membership";
import { AuthoritySchema, type Share } from "@quorate/api/v1/roster";
import { compareRoster, type MembershipCommand, warnOfExpiry } from "@quorate/policy";
import { type Runtime, softwareVersion } from "@quorate/runtime";
import { isRefusal, newestClusterVersion, noRoster } from "@quorate/state";
import type { Authority, Changed } from "../logic/authority.ts";
import { relayBackup } from "./backup.ts";
import { callOf } from "./call.ts";
import { change } from "./change.ts";
import { diagnose } from "./diagnose.ts";
import { errorOf, unwrap } from "./errors.ts";
import type { Heartbeats } from "./heartbeats.ts";

export interface MembershipParts {
  readonly authority: Authority;
  readonly runtime: Runtime;
  readonly seeds: readonly string[];
  readonly sink: string | undefined;
  readonly heartbeats: Heartbeats;
  readonly staticRoster: boolean;
  readonly traceUrl: string;
  principalsDigest(): string;
  /** Milliseconds since 1970. It covers the public certificate too. */
  certificateExpiry(): number;
  /** Who uses what at this authority. */
  shares(): Share[];
}

export function createMembershipHandlers(parts: MembershipParts): ServiceImpl<typeof MembershipService> {
  const { authority, runtime, staticRoster, traceUrl } = parts;
  const backups = runtime.meter.createGauge("quorate_backup_served_timestamp_seconds", {
    description: "When this authority last sent a backup to its end",
  });

  function run(command: MembershipCommand, context: HandlerContext): Promise<Changed> {
    return change(authority, command, callOf(context));
  }

  function signed(status: GetStatusResponse): GetStatusResponse {
    const answering = create(AuthoritySchema, {
      softwareVersion,
      maxClusterVersion: newestClusterVersion,
      principalsDigest: parts.principalsDigest(),
      certificateExpiry: timestampFromMs(parts.certificateExpiry()),
      staticRoster,
    });
    const warnings = [
      ...status.warnings,
      ...warnOfExpiry([...status.members, { ...answering, name: "this authority" }], runtime.clock.wall()),
    ];
    return { ...status, warnings, authority: answering, shares: [...status.shares, ...parts.shares()] };
  }

  return {
    bootstrap: (request, context) => run({ kind: "bootstrap", request }, context),
    addMember: (request, context) => run({ kind: "add", request }, context),
    promoteMember: (request, context) => run({ kind: "promote", request }, context),
    demoteMember: (request, context) => run({ kind: "demote", request }, context),
    removeMember: (request, context) => run({ kind: "remove", request }, context),
    replaceMember: (request, context) => run({ kind: "replace", request }, context),
    updateMember: (request, context) => run({ kind: "update", request }, context),
    reseatMember: (request, context) => run({ kind: "reseat", request }, context),
    maintainMember: (request, context) => run({ kind: "maintain", request }, context),
    resumeMember: (request, context) => run({ kind: "resume", request }, context),
    applyRoster: (request, context) => run({ kind: "apply", request }, context),
    join: (request, context) => run({ kind: "join", request }, context),
    transferLeadership: (request, context) => run({ kind: "transfer", request }, context),
    setPolicy: (request, context) => run({ kind: "policy", request }, context),
    finishUpgrade: (request, context) => run({ kind: "upgrade", request }, context),

    async getPolicy(_request, context) {
      const { caller } = callOf(context);
      const { roster } = unwrap(await authority.view(caller), caller);
      return { policy: roster?.policy, rosterVersion: roster?.version };
    },

    async compareRoster(request, context) {
      const { caller } = callOf(context);
      const { roster = noRoster } = unwrap(await authority.view(caller), caller);
      const compared = compareRoster(roster, request);
      if (isRefusal(compared)) throw errorOf(compared, caller);
      return compared;
    },

    async getStatus(_request, context) {
      const { caller } = callOf(context);
      return signed(unwrap(await authority.status(caller), caller));
    },

    watchStatus: parts.heartbeats.around(async function* ({ afterVersion }, context) {
      const { caller } = callOf(context);
      for await (const status of authority.watchStatus(afterVersion, caller)) {
        yield { status: signed(unwrap(status, caller)) };
      }
    }),

    async diagnose(_request, context) {
      const read = await authority.status(callOf(context).caller);
      const findings = await diagnose({ ...runtime, ...parts }, read.value ? { value: signed(read.value) } : read);
      return {
        findings,
        principalsDigest: parts.principalsDigest(),
        controlEndpoints: [...authority.known().controlEndpoints],
      };
    },

    async *backup(_request, context) {
      yield* relayBackup(authority, runtime.credentials, callOf(context).caller);
      backups.record(runtime.clock.wall() / 1000);
    },

    getCaller(_request, context) {
      const { name, scopes, prefix } = callOf(context).principal;
      return { name, scopes: [...scopes], prefix, controlEndpoints: [...authority.known().controlEndpoints], traceUrl };
    },
  };
}
