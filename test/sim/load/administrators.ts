import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Reason } from "@quorate/api/v1/errors";
import { Outcome, type Receipt } from "@quorate/api/v1/membership";
import { JoinMode, Promotion, Role } from "@quorate/api/v1/roster";
import { type MembershipCommand, targetOf } from "@quorate/policy";
import { traceIdOf, votersOf } from "@quorate/state";
import { must, show } from "../checks/violation.ts";
import type { Host } from "../world/host.ts";
import type { Random } from "../world/random.ts";
import { command } from "./commands.ts";
import type { Load } from "./load.ts";

/** Sends a command, and again under the same key while its outcome is unknown. Checks each answer. */
export async function administer(load: Load, actor: string, asked: MembershipCommand, timeoutMs?: number) {
  const { world, referee } = load;
  const idempotencyKey = world.random.id();
  const keyed = { ...asked, request: { ...asked.request, idempotencyKey } } as MembershipCommand;
  referee.sent.add(keyed, world.now);
  for (let attempt = 1; ; attempt++) {
    const traceparent = world.traceparent();
    const answer = await load.call(actor, (authority, caller) => authority.change(keyed, caller), {
      timeoutMs,
      traceparent,
    });
    const { value, refusal, checkable } = answer;
    const outcome = refusal ? Reason[refusal.reason] : value.receipt ? Outcome[value.receipt.outcome] : "dry run";
    world.note(actor, `${asked.kind} ${targetOf(asked)}: ${outcome} (trace ${traceIdOf(traceparent).slice(0, 8)})`);
    if (refusal) world.reached(`${outcome} was answered`);
    must(outcome !== "IDEMPOTENCY_KEY_REUSED", "every authority takes a retry for the same command", () => asked.kind);
    if (checkable && value?.receipt?.index) {
      checkReceipt(load, `${actor} ${idempotencyKey}`, value.receipt);
      if (value.receipt.traceId !== traceIdOf(traceparent)) world.reached("a retry got the first receipt");
    }
    const again = outcome === "OUTCOME_UNKNOWN" || (timeoutMs === undefined && world.random.chance(0.05));
    if (outcome !== "OUTCOME_UNKNOWN" && !value?.receipt) {
      // A later call may finish an apply under this one's trace, so only the key tells the two apart.
      if (asked.kind !== "apply") referee.notCommitted(traceIdOf(traceparent));
      else if (attempt === 1 && !again) referee.notCommitted(idempotencyKey);
    }
    if (!again || attempt === 3 || !load.running) return answer;
  }
}

/** A repair that has to be made: the operator gives up zone tolerance if that stands in its way. */
export async function repair(load: Load, asked: MembershipCommand): Promise<void> {
  const { refusal } = await administer(load, "operator", asked, 5000);
  if (refusal?.reason !== Reason.ZONE_AT_RISK) return;
  await administer(load, "operator", command("policy", { policy: { requireZoneTolerance: false } }), 5000);
}

export function addAdministrator(load: Load, actor: string, pauseMs: number): void {
  load.repeat(pauseMs, () =>
    load.world.random.chance(0.2) ? readStatus(load, actor) : administer(load, actor, choose(load)),
  );
}

/** What `--join` does, until the node is in or is refused for good. */
export async function join(load: Load, host: Host): Promise<void> {
  const { running, name, address, zone } = host;
  while (load.running && host.running === running && host.replica) {
    const { identity, state } = host.replica;
    if (identity.recovery || identity.retired || state.roster.members.some(({ disk }) => disk === identity.disk))
      return;
    const request = { name, address, zone, diskId: identity.disk, clusterId: identity.clusterId };
    const { refusal } = await administer(load, "join", command("join", request));
    if (!refusal?.retryable) return;
    await load.world.sleep(300);
  }
}

export function randomPolicy(random: Random) {
  return {
    promotion: random.pick([Promotion.AUTOMATIC, Promotion.AUTOMATIC, Promotion.MANUAL]),
    targetVoters: random.pick([1, 2, 3, 3, 3, 4, 5, 5, 7, 9]),
    join: random.pick([JoinMode.OPEN, JoinMode.OPEN, JoinMode.HELD, JoinMode.OFF]),
    replaceFailedAfter: durationFromMs(random.pick([0, 10_000])),
    requireZoneTolerance: random.chance(0.15),
    preferredLeaderZone: random.pick(["", "", "", "east", "west"]),
  };
}

async function readStatus(load: Load, actor: string): Promise<void> {
  const { ledger } = load.referee;
  const atLeast = ledger.state.roster.version;
  const { value: status, checkable } = await load.call(actor, (authority, caller) => authority.status(caller));
  if (status?.stale) load.world.reached("a status was marked stale");
  if (!status || status.stale || !checkable) return;
  const roster = ledger.state.rosters.slice().find(({ version }) => version === status.rosterVersion);
  const voters = status.members.filter(({ role }) => role === Role.VOTER).map(({ name }) => name);
  const right = status.rosterVersion >= atLeast && roster && votersOf(roster).join() === voters.join();
  must(right, "status reads are linearizable", () => `version ${status.rosterVersion} after ${atLeast}`);
}

function checkReceipt({ referee }: Load, id: string, receipt: Receipt): void {
  const record = referee.ledger.completions.get(id);
  const facts = (of: Receipt | typeof record) => show([of?.term, of?.index, of?.oldVoters, of?.newVoters, of?.traceId]);
  const same =
    facts(record) === facts(receipt) && (record?.result === "committed") === (receipt.outcome === Outcome.COMMITTED);
  must(same, "each receipt matches one audit record", () => show({ receipt, record }));
}

/** Mostly what makes sense for the roster as it is, and now and then anything at all. */
function choose({ world, referee }: Load): MembershipCommand {
  const { random, hosts } = world;
  const { members, version } = referee.ledger.state.roster;
  const among = (fits: (host: Host, member?: (typeof members)[number]) => unknown) => {
    const fitting = hosts.filter((host) =>
      fits(
        host,
        members.find(({ name }) => name === host.name),
      ),
    );
    return random.pick(fitting.length > 0 && random.chance(0.92) ? fitting : hosts);
  };
  const voter = world.leader && random.chance(0.3) ? world.leader : among((_, member) => member?.voter);
  const learner = among((_, member) => member && !member.voter);
  const outsider = among((_, member) => !member);
  const lost = among((host, member) => member && (member.reseating || member.disk !== host.platter.identity?.disk));
  const common = { dryRun: random.chance(0.03), expectedVersion: random.chance(0.1) ? version : undefined };
  const belowTarget = random.chance(0.4);
  const someone = random.pick(members)?.name ?? voter.name;
  const { name, address, zone } = random.pick([outsider, learner]);
  const add = () =>
    command("add", {
      ...common,
      name: outsider.name,
      address: outsider.address,
      zone: outsider.zone,
      hold: random.chance(0.2),
    });
  const promote = () => command("promote", { ...common, name: learner.name });
  const replace = () => command("replace", { ...common, oldName: voter.name, newName: name, address, zone });
  const keysTo = random.chance(0.6) ? random.pick(members)?.name : "";
  return random.pick([
    add,
    add,
    add,
    promote,
    promote,
    promote,
    replace,
    replace,
    () => command("demote", { ...common, name: voter.name, belowTarget }),
    () => command("remove", { ...common, name: random.pick([voter.name, someone]), belowTarget, keysTo }),
    () => command("reseat", { ...common, name: lost.name, address: random.pick(["", lost.address]) }),
    () => command("update", { ...common, name: learner.name, hold: random.chance(0.3), zone: learner.zone }),
    () => command("transfer", { ...common, name: random.pick(["", someone]) }),
    () =>
      command("policy", {
        ...common,
        policy: Object.fromEntries(random.some(Object.entries(randomPolicy(random)), 0.4)),
      }),
    () => (random.chance(0.2) ? command("bootstrap") : promote()),
  ])();
}
