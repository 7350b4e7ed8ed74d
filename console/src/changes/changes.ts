import type { Effect, GetStatusResponse, Receipt } from "@quorate/api/v1/membership";
import { Health, type Member, Promotion } from "@quorate/api/v1/roster";
import { isVoter } from "../cluster/members.ts";
import type { Session } from "../session.ts";
import type { Field, Values } from "../shared/form.tsx";

/** What makes a request a dry run, or the real thing. */
export interface Terms {
  readonly dryRun?: boolean;
  readonly expectedVersion?: bigint;
  readonly idempotencyKey?: string;
}

export interface Change {
  readonly verb: string;
  readonly title: string;
  readonly about: string;
  readonly fields: readonly Field[];
  send(api: Session["membership"], values: Values, terms: Terms): Promise<{ receipt?: Receipt; effect?: Effect }>;
  /** The learner that must catch up first. */
  awaits?(values: Values): string | undefined;
}

const address: Field = { name: "address", label: "Address", placeholder: "host:port" };
const zone: Field = { name: "zone", label: "Zone", hint: "Optional." };

export const addMember: Change = {
  verb: "Add",
  title: "Add a member",
  about: "It arrives as a learner, which replicates the log and counts toward no quorum.",
  fields: [
    { name: "name", label: "Name", required: true },
    { ...address, required: true },
    zone,
    { name: "hold", label: "Hold it: promote only by a command", type: "checkbox" },
  ],
  send: (api, { hold, ...values }, terms) => api.addMember({ ...values, hold: Boolean(hold), ...terms }),
};

export function changesFor(member: Member, status: GetStatusResponse): Change[] {
  const { name } = member;
  const floor: Field[] =
    isVoter(member) && status.policy?.promotion !== Promotion.MANUAL
      ? [{ name: "belowTarget", label: "Go ahead if fewer voters than the target remain", type: "checkbox" }]
      : [];
  const others = status.members.filter((other) => other.name !== name);
  const heirs = others.map((other) => [other.name, other.name] as const);
  const heir: Field[] = member.keys > 0n ? [{ name: "keysTo", label: "Move its keys to", options: heirs }] : [];

  const promote: Change = {
    verb: "Promote",
    title: `Promote ${name}`,
    about: "It becomes a voter once it has caught up.",
    fields: [],
    send: (api, _, terms) => api.promoteMember({ name, ...terms }),
    awaits: () => name,
  };
  const replace: Change = {
    verb: "Replace",
    title: `Replace ${name}`,
    about: `The new member catches up as a learner, and then takes the vote and the keys of ${name} in one step.`,
    fields: [
      { name: "newName", label: "New member", required: true },
      { ...address, hint: "Leave it empty if the new member is already in the roster." },
      zone,
    ],
    send: (api, values, terms) => api.replaceMember({ oldName: name, ...values, ...terms }),
    awaits: ({ newName }) => newName?.toLowerCase(),
  };
  const transfer: Change = {
    verb: "Make leader",
    title: `Make ${name} the leader`,
    about: "The leader hands over without waiting for an election timeout.",
    fields: [],
    send: (api, _, terms) => api.transferLeadership({ name, ...terms }),
  };
  const demote: Change = {
    verb: "Demote",
    title: `Demote ${name}`,
    about: "It becomes a held learner.",
    fields: floor,
    send: (api, { belowTarget }, terms) => api.demoteMember({ name, belowTarget: Boolean(belowTarget), ...terms }),
  };
  const remove: Change = {
    verb: "Remove",
    title: `Remove ${name}`,
    about: "It leaves the roster, and its disk can never rejoin.",
    fields: [...heir, ...floor],
    send: (api, { keysTo, belowTarget }, terms) =>
      api.removeMember({ name, keysTo, belowTarget: Boolean(belowTarget), ...terms }),
  };
  if (!isVoter(member)) return [promote, remove];
  const canLead = status.leader !== name && member.health === Health.HEALTHY;
  return [replace, demote, remove, ...(canLead ? [transfer] : [])];
}
