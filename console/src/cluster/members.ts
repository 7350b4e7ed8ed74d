import { Health, type Member, Role } from "@quorate/api/v1/roster";

export type Tone = "good" | "warn" | "bad" | "none";

const healths: Record<Health, { text: string; tone: Tone }> = {
  [Health.UNSPECIFIED]: { text: "Health unknown", tone: "none" },
  [Health.HEALTHY]: { text: "Healthy", tone: "good" },
  [Health.CATCHING_UP]: { text: "Catching up", tone: "warn" },
  [Health.UNREACHABLE]: { text: "Unreachable", tone: "bad" },
  [Health.WRONG_IDENTITY]: { text: "Wrong identity", tone: "bad" },
  [Health.DISK_LOST]: { text: "Disk lost", tone: "bad" },
  [Health.RECOVERING]: { text: "Recovering", tone: "warn" },
  [Health.DIVERGED]: { text: "State differs", tone: "bad" },
  [Health.OUTDATED]: { text: "Needs an upgrade", tone: "bad" },
};

export function healthOf({ health }: Member): { text: string; tone: Tone } {
  return healths[health] ?? healths[Health.UNSPECIFIED];
}

export function isVoter({ role }: Member): boolean {
  return role === Role.VOTER;
}

/** Zones by name, in any case, with the members that have none last. */
export function byZone(members: readonly Member[]): [string, Member[]][] {
  const zones = [...new Set(members.map(({ zone }) => zone.toLowerCase()))];
  zones.sort((a, b) => Number(a === "") - Number(b === "") || a.localeCompare(b));
  return zones.map((lowered) => {
    const inZone = members.filter(({ zone }) => zone.toLowerCase() === lowered);
    return [inZone[0]?.zone ?? "", inZone];
  });
}
