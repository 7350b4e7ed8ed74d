import { create } from "@bufbuild/protobuf";
import {
  type DeclaredMember,
  DeclaredMemberSchema,
  type DeclaredRoster,
  DeclaredRosterSchema,
  type Heir,
  PolicySchema,
  Role,
} from "@quorate/api/v1/roster";
import { limits } from "@quorate/state";
import { parseAddress, parseEndpoint, sameAddress, sameEndpoint } from "../address.ts";
import { InvalidInput, parseName, parseZone } from "../input.ts";
import { parsePolicy } from "../settings.ts";

/** Says where in the declaration the fault lies, so that a reader of files can name the line. */
export class InvalidDeclaration extends InvalidInput {
  readonly path: readonly (string | number)[];

  constructor(path: readonly (string | number)[], message: string) {
    super(message);
    this.path = path;
  }
}

/** In one spelling and one order, so that two files which ask for the same are the same command. */
export function parseDeclared(declared: DeclaredRoster = create(DeclaredRosterSchema)): DeclaredRoster {
  const count = declared.members.length;
  if (count < 1 || count > limits.members) {
    throw new InvalidDeclaration(["members"], `a roster has from 1 to ${limits.members} members, not ${count}`);
  }
  const members: DeclaredMember[] = [];
  for (const [index, member] of declared.members.entries()) members.push(parseMember(member, index, members));
  const heirs: Heir[] = [];
  for (const [index, heir] of declared.heirs.entries())
    heirs.push(at(["heirs", index], () => parseHeir(heir, members, heirs)));
  for (const [setting, value] of Object.entries(declared.policy ?? {})) {
    at(["policy", setting], () => parsePolicy({ ...create(PolicySchema), [setting]: value }));
  }
  return create(DeclaredRosterSchema, {
    policy: parsePolicy(declared.policy),
    members: members.sort((a, b) => (a.name < b.name ? -1 : 1)),
    heirs: heirs.sort((a, b) => (a.member < b.member ? -1 : 1)),
  });
}

function parseMember(member: DeclaredMember, index: number, earlier: readonly DeclaredMember[]): DeclaredMember {
  const { role, hold, neverLead } = member;
  const field = (name: "address" | "zone" | "controlEndpoint", parse: (text: string) => string): string | undefined =>
    at(["members", index, name], () => member[name] && parse(member[name]));
  const fail = (name: string, message: string): never => {
    throw new InvalidDeclaration(["members", index, name], message);
  };
  const name = at(["members", index, "name"], () => parseName(member.name));
  const address = field("address", parseAddress) ?? "";
  const controlEndpoint = field("controlEndpoint", parseEndpoint);
  if (!(role in Role)) fail("role", `the role of ${name} must be voter or learner`);
  if (hold && role === Role.VOTER) fail("hold", `only a learner can be held, and ${name} is to vote`);
  for (const other of earlier) {
    if (other.name === name) fail("name", `${name} is declared twice`);
    if (sameAddress(other.address, address)) fail("address", `${name} has the same address as ${other.name}`);
    if (sameEndpoint(other.controlEndpoint ?? "", controlEndpoint ?? "")) {
      fail("controlEndpoint", `${name} has the same control endpoint as ${other.name}`);
    }
  }
  const zone = field("zone", parseZone);
  return create(DeclaredMemberSchema, { name, address, zone, role, controlEndpoint, hold, neverLead });
}

function parseHeir(typed: Heir, members: readonly DeclaredMember[], earlier: readonly Heir[]): Heir {
  const [member, heir] = [parseName(typed.member), parseName(typed.heir)];
  const isDeclared = (name: string): boolean => members.some((each) => each.name === name);
  if (isDeclared(member)) throw new InvalidInput(`${member} has an heir, but is still among the members`);
  if (!isDeclared(heir)) throw new InvalidInput(`${heir}, the heir of ${member}, is not among the members`);
  if (earlier.some((each) => each.member === member)) throw new InvalidInput(`${member} has two heirs`);
  return { $typeName: "quorate.v1.Heir", member, heir };
}

function at<T>(path: readonly (string | number)[], parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof InvalidInput ? new InvalidDeclaration(path, error.message) : error;
  }
}
