import { type Duration, durationFromMs } from "@bufbuild/protobuf/wkt";
import { JoinMode, type Policy, Promotion } from "@quorate/api/v1/roster";
import type { Field } from "../shared/form.tsx";
import { mebibyte, secondsOf } from "../shared/text.tsx";
import type { Change } from "./changes.ts";

const seconds = { type: "number", step: "any", required: true } as const;
const duration = (text: string): Duration => durationFromMs(Math.round(Number(text) * 1000));

type Setting = Field & { name: keyof Policy; parse(text: string): unknown };

/** A cluster at version 1 has no such setting. */
function maxBytesSetting({ maxBytes }: Policy): Setting[] {
  if (maxBytes === undefined) return [];
  return [
    {
      name: "maxBytes",
      label: "Most memory for keys and leases (MiB)",
      initial: String(Number(maxBytes) / mebibyte),
      ...({ type: "number", step: "any", min: 0, max: 2 ** 20, required: true } as const),
      parse: (text) => BigInt(Math.round(Number(text) * mebibyte)),
    },
  ];
}

export function editPolicy(policy: Policy): Change {
  const fields: Setting[] = [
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
    ...maxBytesSetting(policy),
    {
      name: "requireZoneTolerance",
      label: "Refuse a change after which one zone could cost the quorum",
      initial: policy.requireZoneTolerance ? "on" : "",
      type: "checkbox",
      parse: Boolean,
    },
  ];
  return {
    verb: "Save",
    title: "Edit policy",
    about: "The policy is replicated, and a change to it is audited like any other.",
    fields: fields.map(({ parse: _, ...field }) => field),
    send(api, values, terms) {
      // Only what was edited is sent, so that somebody else's change to another field stays.
      const edited = fields.filter(({ name, initial = "" }) => (values[name] ?? "") !== initial);
      const changed = Object.fromEntries(edited.map(({ name, parse }) => [name, parse(values[name] ?? "")]));
      return api.setPolicy({ policy: changed, ...terms });
    },
  };
}
