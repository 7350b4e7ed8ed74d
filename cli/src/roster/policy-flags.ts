import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import { JoinMode, type Policy, Promotion } from "@quorate/api/v1/roster";
import { mergePolicy } from "@quorate/policy";
import { formatSize, parseSize } from "@quorate/policy/quantities";
import { joinModes, parseFailureTime, promotions, type TypedPolicy } from "@quorate/policy/typed-policy";
import { formatBytes } from "@quorate/state/sizes";
import { type Command, Option } from "commander";
import { type Cell, formatDuration, parseDuration, parseInteger, table } from "../shared/index.ts";
import { argument } from "../shared/parsers.ts";
import { words } from "./render-status.ts";

/** Only the form of a value is checked here. The authority judges its range, as it does for any client. */
export function addPolicyFlags(command: Command): Command {
  return command
    .addOption(new Option("--promotion <mode>", "who promotes learners").choices(Object.keys(promotions)))
    .option("--target-voters <count>", "how many voters to aim for and to keep, 1 to 9", parseInteger())
    .addOption(new Option("--join <mode>", "what becomes of a node that asks to join").choices(Object.keys(joinModes)))
    .option(
      "--replace-failed-after <duration>",
      "swap a voter this long silent for a spare; `off` to stop",
      argument(parseFailureTime),
    )
    .option("--require-zone-tolerance", "refuse a change after which losing one zone would cost the quorum")
    .option("--no-require-zone-tolerance", "allow such a change")
    .option("--rebalance-zones", "swap voters and spares until the spread over zones is the best to be had")
    .option("--no-rebalance-zones", "leave the spread as it is")
    .option("--demote-extra-voters", "make voters above the target spares")
    .option("--no-demote-extra-voters", "let them stay")
    .option("--preferred-leader-zone <zone>", 'keep leadership in this zone; "" to stop')
    .option("--max-lease-ttl <duration>", "the longest time that a lease may ask for", parseDuration)
    .option("--max-keys <count>", "the most keys and leases that may exist together", parseInteger())
    .option("--max-bytes <size>", "the most memory that they may take on a node, such as 512MiB", argument(parseSize));
}

/** Each setting as its flag would be given, with nothing rounded. */
export function settingsOf(policy: Policy): Record<keyof TypedPolicy, string | number | boolean | undefined> {
  const duration = (value: Duration | undefined): string =>
    value && durationMs(value) > 0 ? formatDuration(durationMs(value)) : "off";
  return {
    promotion: words(Promotion[policy.promotion ?? 0]),
    targetVoters: policy.targetVoters,
    join: words(JoinMode[policy.join ?? 0]),
    replaceFailedAfter: duration(policy.replaceFailedAfter),
    requireZoneTolerance: policy.requireZoneTolerance ?? false,
    rebalanceZones: policy.rebalanceZones,
    demoteExtraVoters: policy.demoteExtraVoters,
    preferredLeaderZone: policy.preferredLeaderZone,
    maxLeaseTtl: duration(policy.maxLeaseTtl),
    maxKeys: policy.maxKeys,
    maxBytes: policy.maxBytes === undefined ? undefined : formatSize(policy.maxBytes),
  };
}

/** Each setting under the name of its flag. */
export function renderPolicy(policy: Policy): string[] {
  const { maxBytes } = policy;
  return table(["SETTING", "VALUE"], rowsOf(policy, { maxBytes: maxBytes && formatBytes(maxBytes) }));
}

/** The settings that `patch` would change. */
export function renderPolicyChange(policy: Policy, patch: Policy): string[] {
  const after = rowsOf(mergePolicy(policy, patch));
  const rows = rowsOf(policy).map((row, at) => [...row, after[at]?.[1] ?? ""]);
  return table(
    ["SETTING", "NOW", "AFTER"],
    rows.filter(([, now, then]) => now !== then),
  );
}

function rowsOf(policy: Policy, rounded: Record<string, Cell | undefined> = {}): Cell[][] {
  const { rebalanceZones = false, demoteExtraVoters = false } = policy;
  const shown = { ...settingsOf(policy), rebalanceZones, demoteExtraVoters, ...rounded };
  return Object.entries(shown).map(([name, value = ""]) => [
    name.replace(/[A-Z]/g, "-$&").toLowerCase(),
    typeof value === "boolean" ? (value ? "yes" : "no") : value,
  ]);
}
