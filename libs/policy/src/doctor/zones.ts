import type { Finding } from "@quorate/api/v1/findings";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { Health, type Member, Role } from "@quorate/api/v1/roster";
import { majorityOf } from "@quorate/raft";
import { finding } from "@quorate/state/findings";
import { sameZone } from "../input.ts";
import { warnOfPreferredZone } from "../leadership.ts";

/** A voter that is down has a finding of its own, so this judges the layout alone. */
export function examineZones({ members, policy, leader }: GetStatusResponse): Finding[] {
  const voters = members.filter(({ role }) => role === Role.VOTER);
  const preference = warnOfPreferredZone(policy, voters).map((message) =>
    finding("zones", message, "quorate policy set --preferred-leader-zone ''"),
  );
  const crowding = ({ zone }: Member): number => voters.filter((voter) => sameZone(voter.zone, zone)).length;
  const [crowded] = voters.toSorted(
    (a, b) => crowding(b) - crowding(a) || Number(a.name === leader) - Number(b.name === leader),
  );
  const zoned = members.some(({ zone }) => zone !== "");
  if (!crowded || !zoned || voters.length < 3 || voters.length - crowding(crowded) >= majorityOf(voters.length))
    return preference;

  const where = crowded.zone === "" ? "have no zone" : `are in the zone ${crowded.zone}`;
  const message = `${crowding(crowded)} of the ${voters.length} voters ${where}, so losing it loses the quorum`;
  const spare = members.find(
    (each) => each.role === Role.LEARNER && each.health === Health.HEALTHY && crowding(each) <= crowding(crowded) - 2,
  );
  const command =
    crowded.zone === ""
      ? `quorate member update ${crowded.name} --zone ZONE`
      : spare
        ? `quorate member promote ${spare.name} && quorate member demote ${crowded.name}`
        : `quorate member replace ${crowded.name} NAME HOST:PORT --zone ZONE`;
  return [...preference, finding("zones", message, command)];
}
