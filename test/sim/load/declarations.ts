import { type DeclaredMember, Promotion, Role } from "@quorate/api/v1/roster";
import { memberOf } from "@quorate/state";
import { type Host, zones } from "../world/host.ts";
import type { Random } from "../world/random.ts";
import { command } from "./commands.ts";
import type { Load } from "./load.ts";

export type Apply = Extract<ReturnType<typeof command>, { kind: "apply" }>;

/** The policies that need cluster version 2. */
export function randomAutomation(random: Random) {
  return { rebalanceZones: random.chance(0.7), demoteExtraVoters: random.chance(0.6) };
}

/** A file as an operator might write it. It leaves fields out, and may name dead machines or fight the policy. */
export function anyDeclaration(load: Load): Apply {
  const { random, hosts } = load.world;
  const sometimes = <Value>(chance: number, value: Value) => (random.chance(chance) ? value : undefined);
  const { roster } = load.referee.ledger.state;
  const anchor = random.pick(hosts);
  const chosen = hosts.filter((host) => host === anchor || random.chance(host.running ? 0.75 : 0.3));
  const members = chosen.map((host) => {
    const known = memberOf(roster, host.name);
    const role = host === anchor ? Role.VOTER : random.pick([Role.VOTER, Role.VOTER, Role.LEARNER, Role.UNSPECIFIED]);
    return {
      name: host.name,
      address: known && random.chance(0.3) ? "" : host.address,
      zone: sometimes(known ? 0.3 : 1, random.pick([host.zone, ...zones])),
      role,
      hold: role === Role.LEARNER ? sometimes(0.6, random.chance(0.6)) : undefined,
      neverLead: sometimes(0.5, host !== anchor && random.chance(0.4)),
    };
  });
  const targetVoters = members.filter(({ role }) => role === Role.VOTER).length;
  const policy = sometimes(0.8, { targetVoters, ...sometimes(0.3, randomAutomation(random)) });
  const heirs = random.some(heirsFor(load, members), 0.9);
  const request = { roster: { members, policy, heirs }, prune: random.chance(0.6), dryRun: random.chance(0.03) };
  return command("apply", request) as Apply;
}

/** A file that nothing stands in the way of, given that these hosts are all sound, and that automation must leave as it is. */
export function soundDeclaration(load: Load, hosts: readonly Host[]): Apply {
  const { random, leader } = load.world;
  const anchor = random.pick(hosts);
  const rebalanceZones = random.chance(0.5);
  const staying = random.pick([0.5, 0.9]);
  const members = hosts
    .filter((host) => host === anchor || random.chance(staying))
    .map((host) => {
      const { name, address, zone } = host;
      const voter = host === anchor || random.chance(0.7);
      const neverLead = host !== anchor && random.chance(host === leader ? 0.6 : 0.3);
      const hold = !voter && (rebalanceZones || random.chance(0.5));
      return { name, address, zone, role: voter ? Role.VOTER : Role.LEARNER, hold, neverLead };
    });
  const policy = {
    promotion: random.pick([Promotion.AUTOMATIC, Promotion.AUTOMATIC, Promotion.MANUAL]),
    targetVoters: members.filter(({ role }) => role === Role.VOTER).length,
    requireZoneTolerance: false,
    rebalanceZones,
  };
  return command("apply", { roster: { members, policy, heirs: heirsFor(load, members) }, prune: true }) as Apply;
}

function heirsFor({ world, referee }: Load, declared: readonly Pick<DeclaredMember, "name">[]) {
  return referee.ledger.state.roster.members
    .filter(({ name }) => !declared.some((member) => member.name === name))
    .map(({ name }) => ({ member: name, heir: world.random.pick(declared).name }));
}
