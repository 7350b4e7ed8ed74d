import type { Member } from "@quorate/api/storage/v1/log";
import type { Refusal } from "@quorate/api/v1/errors";
import { clusterVersionOf, describeOutdated, maxVersionOf, memberOf, refuse } from "@quorate/state";
import { sameAddress, sameEndpoint } from "./address.ts";
import { sameZone } from "./input.ts";
import type { Situation } from "./step.ts";

export type Place = Pick<Member, "name" | "address" | "zone" | "controlEndpoint">;

/** Whether a member may be at this place: nobody else has it, and no stranger answers there. */
export function checkPlace(situation: Situation, place: Place): Refusal | undefined {
  for (const other of situation.roster.members) {
    if (other.name === place.name) continue;
    if (sameAddress(other.address, place.address)) return addressTaken(other);
    if (sameEndpoint(other.controlEndpoint, place.controlEndpoint)) {
      return refuse(
        "DUPLICATE_CONTROL_ENDPOINT",
        `${other.name} already has the control endpoint ${other.controlEndpoint}`,
      );
    }
  }
  return checkOccupant(situation, place) ?? checkSoftware(situation, place.address);
}

/** Whether the node that answered at an address can follow the cluster's version. */
export function checkSoftware({ roster, occupants }: Situation, address: string): Refusal | undefined {
  const occupant = occupants.get(address);
  const version = clusterVersionOf(roster);
  if (!occupant || maxVersionOf(occupant) >= version) return undefined;
  return refuse("UPGRADE_NEEDED", describeOutdated(`the node at ${address}`, maxVersionOf(occupant), version));
}

/** The disk of the node that answered at an address, or empty. */
export function diskAt({ occupants }: Situation, address: string): string {
  return occupants.get(address)?.identity?.disk ?? "";
}

/** Refuses if what is asked for contradicts the member. With `partly`, an empty field asks for nothing. */
export function checkSameData(member: Member, asked: Place, partly: boolean): Refusal | undefined {
  const differs = (wanted: string, actual: string, same: (a: string, b: string) => boolean): boolean =>
    !(partly && wanted === "") && wanted !== actual && !same(wanted, actual);
  const field =
    (differs(asked.address, member.address, sameAddress) && "address") ||
    (differs(asked.zone, member.zone, sameZone) && "zone") ||
    (differs(asked.controlEndpoint, member.controlEndpoint, sameEndpoint) && "control endpoint");
  if (!field) return undefined;
  return refuse("DUPLICATE_MEMBER", `${member.name} is a member with another ${field}: use \`quorate member update\``);
}

export function otherDisk(name: string): Refusal {
  const message = `${name} is recorded with another disk: if that one is lost, run \`quorate member reseat ${name}\``;
  return refuse("IDENTITY_MISMATCH", message);
}

function checkOccupant({ view, roster, occupants }: Situation, { name, address }: Place): Refusal | undefined {
  const occupant = occupants.get(address)?.identity;
  if (!occupant) return undefined;
  const node = `the node at ${address}`;
  if (occupant.clusterId !== "" && occupant.clusterId !== view.clusterId) {
    return refuse(
      "DUPLICATE_CLUSTER",
      `${node} belongs to another cluster: check the address, or empty its data directory`,
    );
  }
  if (occupant.name !== name) {
    const member = memberOf(roster, occupant.name);
    if (member?.disk === occupant.disk) return addressTaken(member);
    return refuse(
      "IDENTITY_MISMATCH",
      `${node} is called ${occupant.name}, not ${name}: check the address and its --name`,
    );
  }
  const outdated = occupant.recovery || (occupant.clusterId !== "" && occupant.generation !== view.generation);
  if (!occupant.retired && !outdated) return undefined;
  const cause = occupant.retired ? "was removed from the roster" : "is not part of this generation of the cluster";
  return refuse("IDENTITY_MISMATCH", `${node} ${cause}: restart it with an empty data directory`);
}

function addressTaken({ name, address }: Member): Refusal {
  return refuse(
    "DUPLICATE_ADDRESS",
    `${name} already has that address (${address}): to reuse it, remove ${name} first`,
  );
}
