import { create } from "@bufbuild/protobuf";
import { type Duration, durationFromMs } from "@bufbuild/protobuf/wkt";
import { JoinMode, type Policy, PolicySchema, Promotion } from "@quorate/api/v1/roster";
import { editedOf, type Field, shown, type Values } from "../shared/form.tsx";
import { mebibyte, secondsOf } from "../shared/text.tsx";
import type { Change, Comparison } from "./change.ts";

const seconds = { type: "number", step: "any", required: true } as const;
const duration = (text: string): Duration => durationFromMs(Math.round(Number(text) * 1000));

type Setting = Field & { name: keyof Policy; parse(text: string): unknown };

/** A cluster at version 1 has none of these. */
function laterSettings({ maxBytes, rebalanceZones, demoteExtraVoters }: Policy): Setting[] {
  if (maxBytes === undefined) return [];
  return [
    {
      name: "maxBytes",
      label: "Most memory for keys and leases (MiB)",
      initial: String(Number(maxBytes) / mebibyte),
      ...({ type: "number", step: "any", min: 0, max: 2 ** 20, required: true } as const),
      parse: (text) => BigInt(Math.round(Number(text) * mebibyte)),
    },
    box("rebalanceZones", "Swap voters and spares to spread them over zones", rebalanceZones),
    box("demoteExtraVoters", "Demote voters above the target", demoteExtraVoters),
  ];
}

function box(name: keyof Policy, label: string, ticked: boolean | undefined): Setting {
  return { name, label, initial: ticked ? "on" : "", type: "checkbox", parse: Boolean };
}

function settingsOf(policy: Policy): Setting[] {
  return [
    {
      name: "promotion",
      label: "Promotion",
      initial: String(policy.promotion),
      options: [
        [String(Promotion.AUTOMATIC), "Automatic, up to the target"],
        [String(Promotion.MANUAL), "Manual"],
      ],
      parse: Number,
    },
    {
      name: "targetVoters",
      label: "Target voters",
      initial: String(policy.targetVoters),
      ...({ type: "number", min: 1, max: 9, required: true } as const),
      parse: Number,
    },
    {
      name: "join",
      label: "Joining",
      initial: String(policy.join),
      options: [
        [String(JoinMode.OPEN), "Open"],
        [String(JoinMode.HELD), "Joiners arrive held"],
        [String(JoinMode.OFF), "Off"],
      ],
      parse: Number,
    },
    {
      name: "replaceFailedAfter",
      label: "Replace a silent voter after (seconds)",
      hint: "0 is off. Otherwise at least 10.",
      initial: String(secondsOf(policy.replaceFailedAfter)),
      ...{ ...seconds, min: 0, max: 31_536_000 },
      parse: duration,
    },
    {
      name: "preferredLeaderZone",
      label: "Preferred zone for the leader",
      initial: policy.preferredLeaderZone,
      parse: String,
    },
    {
      name: "maxLeaseTtl",
      label: "Longest lease (seconds)",
      initial: String(secondsOf(policy.maxLeaseTtl)),
      ...{ ...seconds, min: 1, max: 86_400 },
      parse: duration,
    },
    {
      name: "maxKeys",
      label: "Most keys and leases",
      initial: String(policy.maxKeys),
      ...({ type: "number", min: 1, max: 2 ** 32 - 1, required: true } as const),
      parse: Number,
    },
    ...laterSettings(policy),
    box(
      "requireZoneTolerance",
      "Refuse a change after which one zone could cost the quorum",
      policy.requireZoneTolerance,
    ),
  ];
}

/** How two policies differ, in the form's words. */
export function comparePolicies(before: Policy, after: Policy): Comparison[] {
  const old = settingsOf(before);
  return settingsOf(after).flatMap((setting) => {
    const was = old.find(({ name }) => name === setting.name)?.initial;
    return was === setting.initial ? [] : [[setting.label, shown(setting, was), shown(setting, setting.initial)]];
  });
}

export function editPolicy(policy: Policy): Change {
  const settings = settingsOf(policy);
  // Only what was edited is sent, so that somebody else's change to another field stays.
  function edits(values: Values): Partial<Policy> {
    const edited = editedOf(settings, values);
    return Object.fromEntries(edited.map(({ name, parse }) => [name, parse(values[name] ?? "")]));
  }
  return {
    verb: "Save",
    title: "Edit policy",
    about: "The policy is replicated, and a change to it is audited like any other.",
    fields: settings.map(({ parse: _, ...field }) => field),
    send: ({ membership }, values, terms) =>
      membership.setPolicy({ policy: { ...create(PolicySchema), ...edits(values) }, ...terms }),
    compare: (values, { policy: now = policy }) => comparePolicies(now, { ...now, ...edits(values) }),
  };
}
