import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { Health, type Member, Promotion } from "@quorate/api/v1/roster";
import { healthOf, isVoter } from "../cluster/members.ts";
import { editedOf, type Field, shown, type Values } from "../shared/form.tsx";
import { count } from "../shared/text.tsx";
import type { Change, Comparison } from "./change.ts";

const address: Field = { name: "address", label: "Address", placeholder: "host:port" };
const zone: Field = { name: "zone", label: "Zone", hint: "Optional." };

const hold: Field = { name: "hold", label: "Hold it: promote only by a command", type: "checkbox" };
const neverLead: Field = { name: "neverLead", label: "Never lead", type: "checkbox" };

export function addMember({ clusterVersion }: GetStatusResponse): Change {
  return {
    verb: "Add",
    title: "Add a member",
    about: "It arrives as a learner, which replicates the log and counts toward no quorum.",
    fields: [
      { name: "name", label: "Name", required: true },
      { ...address, required: true },
      zone,
      hold,
      ...(clusterVersion > 1 ? [neverLead] : []),
    ],
    send: ({ membership }, values, terms) =>
      membership.addMember({ ...values, hold: Boolean(values.hold), neverLead: Boolean(values.neverLead), ...terms }),
    compare: ({ name = "", address }) => [[name, "not a member", `a learner at ${address}`]],
  };
}

export function changesFor(member: Member, status: GetStatusResponse): Change[] {
  const { health, maintenanceUntil } = member;
  const mayLead = status.leader !== member.name && health === Health.HEALTHY && !member.neverLead && !maintenanceUntil;
  const needsSeat =
    [Health.DISK_LOST, Health.DIVERGED].includes(health) || member.notPromotedBecause.includes("reseat");
  const offered = [
    needsSeat && reseat,
    ...(isVoter(member) ? [replace, demote] : [promote]),
    remove,
    update,
    status.clusterVersion > 1 && (maintenanceUntil ? resume : maintain),
    isVoter(member) && mayLead && transfer,
  ];
  return offered.flatMap((change) => (change ? change(member, status) : []));
}

function floorOf(member: Member, { policy }: GetStatusResponse): Field[] {
  if (!isVoter(member) || policy?.promotion === Promotion.MANUAL) return [];
  return [{ name: "belowTarget", label: "Go ahead if fewer voters than the target remain", type: "checkbox" }];
}

function memberIn({ members }: GetStatusResponse, name = ""): Member | undefined {
  return members.find((member) => member.name === name.toLowerCase());
}

function withHealth(member: Member): string {
  return member.health === Health.HEALTHY ? member.name : `${member.name} (${healthOf(member).text.toLowerCase()})`;
}

function bequest(status: GetStatusResponse, name: string, heir = ""): Comparison[] {
  const keys = memberIn(status, name)?.keys ?? 0n;
  const known = memberIn(status, heir);
  return keys > 0n ? [[`Home of ${count(keys, "key")}`, name, known ? withHealth(known) : heir]] : [];
}

function promote({ name }: Member): Change {
  return {
    verb: "Promote",
    title: `Promote ${name}`,
    about: "It becomes a voter once it has caught up.",
    fields: [],
    send: ({ membership }, _, terms) => membership.promoteMember({ name, ...terms }),
    awaits: () => name,
  };
}

function demote(member: Member, status: GetStatusResponse): Change {
  const { name } = member;
  return {
    verb: "Demote",
    title: `Demote ${name}`,
    about: "It becomes a held learner.",
    fields: floorOf(member, status),
    send: ({ membership }, { belowTarget }, terms) =>
      membership.demoteMember({ name, belowTarget: Boolean(belowTarget), ...terms }),
  };
}

function remove(member: Member, status: GetStatusResponse): Change {
  const { name } = member;
  const fitness = (other: Member): number => 2 * Number(other.health === Health.HEALTHY) + Number(isVoter(other));
  const heirs = status.members.filter((other) => other.name !== name).sort((a, b) => fitness(b) - fitness(a));
  const options = heirs.map((heir) => [heir.name, withHealth(heir)] as const);
  return {
    verb: "Remove",
    title: `Remove ${name}`,
    about: "It leaves the roster, and its disk can never rejoin.",
    fields: [
      ...(member.keys > 0n ? [{ name: "keysTo", label: "Move its keys to", options }] : []),
      ...floorOf(member, status),
    ],
    send: ({ membership }, { keysTo, belowTarget }, terms) =>
      membership.removeMember({ name, keysTo, belowTarget: Boolean(belowTarget), ...terms }),
    compare: ({ keysTo }, now) => bequest(now, name, keysTo),
  };
}

function replace({ name }: Member): Change {
  return {
    verb: "Replace",
    title: `Replace ${name}`,
    about: `${name} leaves the roster. The other member takes its keys and, unless it votes already, its vote, in one step.`,
    fields: [
      { name: "newName", label: "New member", required: true },
      { ...address, hint: "Leave it empty if the new member is already in the roster." },
      zone,
    ],
    send: ({ membership }, values, terms) => membership.replaceMember({ oldName: name, ...values, ...terms }),
    compare: ({ newName }, now) => bequest(now, name, newName),
    awaits: ({ newName }) => newName?.toLowerCase(),
  };
}

function transfer({ name }: Member): Change {
  return {
    verb: "Make leader",
    title: `Make leader: ${name}`,
    about: "The leader hands over without waiting for an election timeout.",
    fields: [],
    send: ({ membership }, _, terms, seen) =>
      membership.transferLeadership({ name, expectedTerm: seen?.term, ...terms }),
    compare: (_, { leader }) => [["Leader", leader, name]],
  };
}

function reseat({ name }: Member): Change {
  return {
    verb: "Reseat",
    title: `Reseat ${name}`,
    about: "It gives up its vote, takes a new copy of the state, and gets its old role back once it has caught up.",
    fields: [{ ...address, hint: "Leave it empty unless the node has moved." }],
    send: ({ membership }, { address }, terms) => membership.reseatMember({ name, address, ...terms }),
    awaits: () => name,
  };
}

function update(member: Member, { clusterVersion }: GetStatusResponse): Change {
  const { name } = member;
  const textsOf = (each: Member): Values => ({
    address: each.address,
    zone: each.zone,
    controlEndpoint: each.controlEndpoint,
    hold: each.held ? "on" : "",
    neverLead: each.neverLead ? "on" : "",
  });
  const fields = [
    address,
    zone,
    { name: "controlEndpoint", label: "Control endpoint", hint: "The URL of its authority. Optional." },
    ...(isVoter(member) ? [] : [hold]),
    ...(clusterVersion > 1 ? [neverLead] : []),
  ].map((field) => ({ ...field, initial: textsOf(member)[field.name] }));
  return {
    verb: "Edit",
    title: `Edit ${name}`,
    about: "Only the fields that you change are sent.",
    fields,
    send({ membership }, values, terms) {
      const edits = editedOf(fields, values).map(({ name, type }) => [
        name,
        type ? Boolean(values[name]) : values[name],
      ]);
      return membership.updateMember({ name, ...Object.fromEntries(edits), ...terms });
    },
    compare: (values, now) =>
      editedOf(fields, values).map((field) => [
        field.label,
        shown(field, textsOf(memberIn(now, name) ?? member)[field.name]),
        shown(field, values[field.name]),
      ]),
  };
}

function maintain({ name }: Member): Change {
  return {
    verb: "Maintain",
    title: `Maintain ${name}`,
    about: "Leadership moves off it, and self-healing leaves it alone, until the time is up.",
    fields: [
      { name: "minutes", label: "For (minutes)", type: "number", initial: "60", min: 1, max: 10_080, required: true },
    ],
    send: ({ membership }, { minutes }, terms) =>
      membership.maintainMember({ name, duration: durationFromMs(Number(minutes) * 60_000), ...terms }),
    compare: ({ minutes }) => [[name, "in service", `in maintenance for ${count(Number(minutes), "minute")}`]],
  };
}

function resume({ name }: Member): Change {
  return {
    verb: "Resume",
    title: `Resume ${name}`,
    about: "Its maintenance ends now.",
    fields: [],
    send: ({ membership }, _, terms) => membership.resumeMember({ name, ...terms }),
    compare: () => [[name, "in maintenance", "in service"]],
  };
}
