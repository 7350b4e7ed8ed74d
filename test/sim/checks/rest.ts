import type { Member, Roster } from "@quorate/api/storage/v1/log";
import { Promotion } from "@quorate/api/v1/roster";
import { memberOf } from "@quorate/state";
import type { World } from "../world/world.ts";
import { isLed, patienceMs, runningMembers } from "./liveness.ts";
import { crowdingOf, votersIn } from "./policy-rules.ts";
import type { Referee } from "./referee.ts";
import { must, show } from "./violation.ts";

/** The longest that automation waits before a step: for a steady member, or out the time of self-healing. */
const [steadyMs, healingMs, slackMs] = [5000, 10_000, 1500];
const handoverMs = 3000;

/** Once faults and commands have stopped, the roster and the leader must stop changing, with nothing left to do. */
export async function checkComesToRest(world: World, referee: Referee): Promise<void> {
  const roster = () => referee.ledger.state.roster;
  const live = () => runningMembers(world, referee).flatMap(({ member, replica }) => (replica.serving ? member : []));
  // A member's steady time starts only once it has caught up.
  const informed = () =>
    runningMembers(world, referee).filter(({ replica }) => replica.state.roster.version === roster().version);
  const moment = () => `${roster().version} ${referee.terms} ${isLed(world)} ${informed().length}`;
  const about = () => show({ policy: roster().policy, members: roster().members, leader: world.leader?.name });
  for (let moved = true, deadline = world.now + 3 * patienceMs; moved; ) {
    must(world.now < deadline, "automation comes to rest", about);
    const { members, policy } = roster();
    const heals = members.some((member) => (member.voter ? !live().includes(member) : member.heldByHealing));
    const quietMs = (heals && policy?.replaceFailedAfter?.seconds ? healingMs : steadyMs) + slackMs;
    const seen = moment();
    moved = await world.within(quietMs, () => moment() !== seen, 100);
  }
  must(referee.ledger.maintenance.ends.size === 0, "maintenance ends by itself", about);
  const { promotion, targetVoters = 0, ...policy } = roster().policy ?? {};
  const leaders = live().filter(({ voter, neverLead }) => voter && !neverLead);
  const preferred = leaders.filter(({ zone }) => zone && zone === policy.preferredLeaderZone);
  const leadsThere = preferred.length === 0 || preferred.some(({ name }) => name === world.leader?.name);
  must(leadsThere, "leadership returns to the preferred zone", about);
  if (promotion !== Promotion.AUTOMATIC) return;
  if (policy.demoteExtraVoters && !policy.requireZoneTolerance)
    must(votersIn(roster()).length <= targetVoters, "extra voters are demoted", about);
  if (!policy.rebalanceZones) return;
  const spares = live().filter(
    ({ name, voter, held }) => !voter && (!held || referee.ledger.holds.byHealing.has(name)),
  );
  must(isSpreadBest(roster(), spares), "the voters end up spread as well as they can be", about);
}

/** Tries every choice of as many voters, among which one may lead. */
function isSpreadBest(roster: Roster, spares: readonly Member[]): boolean {
  const crowding = (members: readonly Member[]) => crowdingOf(members.map(({ zone }) => zone));
  const voters = votersIn(roster);
  const choices = [...voters, ...spares].reduce<Member[][]>(
    (sets, member) => sets.flatMap((set) => (set.length < voters.length ? [set, [...set, member]] : [set])),
    [[]],
  );
  return choices
    .filter((set) => set.length === voters.length && set.some(({ neverLead }) => !neverLead))
    .every((set) => crowding(set) >= crowding(voters));
}

/** Times how long a leader that should not be one stays, while a voter that may lead runs. It needs a sound network. */
export async function watchReluctantLeaders(world: World, referee: Referee): Promise<void> {
  for (;;) {
    const reason = () => {
      const { name = "" } = world.leader ?? {};
      const { state, maintenance } = referee.ledger;
      const mayLead = (member?: Member) => !member?.neverLead && !maintenance.ends.has(member?.name ?? "");
      const leader = memberOf(state.roster, name);
      if (mayLead(leader) || !isLed(world)) return undefined;
      const others = runningMembers(world, referee).filter(({ replica }) => replica.serving);
      if (!others.some(({ member }) => member.voter && mayLead(member))) return undefined;
      return leader?.neverLead ? "a never-lead voter" : "a member in maintenance";
    };
    const who = reason();
    if (who) {
      const left = await world.within(handoverMs, () => reason() !== who, 50);
      must(left, `${who} does not stay leader`, () => `${world.leader?.name}`);
    }
    await world.sleep(200);
  }
}
