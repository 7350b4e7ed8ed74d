import { create } from "@bufbuild/protobuf";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { type DeclaredRoster, DeclaredRosterSchema, Role } from "@quorate/api/v1/roster";
import { Document } from "yaml";
import { settingsOf } from "./policy-flags.ts";
import { words } from "./render-status.ts";

/** What is off is written out too: a field that a file omits is one that `apply --check` does not watch. */
export function declare({ policy, members }: GetStatusResponse): DeclaredRoster {
  const switches = policy?.maxBytes === undefined ? {} : { rebalanceZones: false, demoteExtraVoters: false };
  return create(DeclaredRosterSchema, {
    policy: policy && { ...switches, ...policy },
    members: members.map(({ name, address, zone, role, neverLead, held, heldByHealing, controlEndpoint }) => ({
      name,
      address,
      zone,
      role,
      neverLead,
      // To declare self-healing's hold would make it an operator's.
      hold: role === Role.LEARNER && !heldByHealing ? held : undefined,
      // Status leaves out one that is not published yet, which must not be taken for none.
      controlEndpoint: controlEndpoint || undefined,
    })),
  });
}

/** One line a member, so that a change to one is one line of a diff. */
export function formatRosterFile({ policy, members }: DeclaredRoster): string {
  // Many tools still read YAML 1.1, where a bare `off` is false.
  const document = new Document({}, { compat: "yaml-1.1" });
  if (policy) document.set("policy", settingsOf(policy));
  const lines = members.map(({ name, address, zone, role, neverLead, hold, controlEndpoint }) =>
    document.createNode(
      { name, address, zone, role: words(Role[role]), neverLead, hold, controlEndpoint },
      { flow: true },
    ),
  );
  document.set("members", lines);
  return document.toString({ lineWidth: 0 });
}
