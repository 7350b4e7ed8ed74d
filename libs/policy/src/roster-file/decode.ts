import { create } from "@bufbuild/protobuf";
import { type DeclaredRoster, DeclaredRosterSchema, Role } from "@quorate/api/v1/roster";
import { InvalidDeclaration } from "../apply/declared.ts";
import { quote } from "../input.ts";
import { parseDuration, parseInteger, parseSize } from "../quantities.ts";
import { joinModes, parseFailureTime, policyOf, promotions } from "../typed-policy.ts";

type Path = readonly (string | number)[];
type Reader<T> = (value: unknown, path: Path) => T;

const roles = { voter: Role.VOTER, learner: Role.LEARNER };
const switches = { true: true, false: false, yes: true, no: false, on: true, off: false };

const text = scalar((typed) => typed);
// Templates write a million as `1e+06`, and three as `3.0`.
const count = scalar((typed) => parseInteger()(/^[\d.]+(e\+?\d+)?$/i.test(typed) ? `${Number(typed)}` : typed));
const flag = scalar((typed) => switches[choose(switches, typed, "true or false")]);

const policy = fields({
  promotion: scalar((typed) => choose(promotions, typed)),
  targetVoters: count,
  join: scalar((typed) => choose(joinModes, typed)),
  replaceFailedAfter: scalar(parseFailureTime),
  requireZoneTolerance: flag,
  rebalanceZones: flag,
  demoteExtraVoters: flag,
  preferredLeaderZone: text,
  maxLeaseTtl: scalar(parseDuration),
  maxKeys: count,
  maxBytes: scalar(parseSize),
});

const member = fields({
  name: text,
  address: text,
  zone: text,
  role: scalar((typed) => roles[choose(roles, typed)]),
  neverLead: flag,
  hold: flag,
  controlEndpoint: text,
});

const roster = fields({ policy, members, heirs });

/** Takes what YAML's failsafe schema gives: maps, lists, text and null. */
export function decodeRoster(value: unknown): DeclaredRoster {
  const read = roster(value, []);
  if (!read.members)
    throw new InvalidDeclaration([], "it declares no `members`: `quorate export` prints a roster file");
  return create(DeclaredRosterSchema, { ...read, policy: policyOf(read.policy ?? {}) });
}

function members(value: unknown, path: Path): ReturnType<typeof member>[] {
  if (!Array.isArray(value)) throw new InvalidDeclaration(path, "members must be a list: begin each with a dash");
  return value.map((each, index) => {
    const read = member(each, [...path, index]);
    const missing = (["name", "address"] as const).find((key) => !read[key]?.trim());
    if (!missing) return read;
    throw new InvalidDeclaration(
      [...path, index],
      `${read.name?.trim() ? quote(read.name) : "a member"} has no ${missing}`,
    );
  });
}

function heirs(value: unknown, path: Path): { member: string; heir: string }[] {
  return entries(value, path, "heirs: { old: new }").map(([key, heir]) => ({
    member: key,
    heir: text(heir, [...path, key]),
  }));
}

function fields<Shape>(readers: { [Key in keyof Shape]: Reader<Shape[Key]> }): Reader<Partial<Shape>> {
  const known = Object.keys(readers);
  return (value, path) => {
    const read: Partial<Shape> = {};
    for (const [key, each] of entries(value, path, `${known[0]}: ...`)) {
      if (!known.includes(key)) {
        throw new InvalidDeclaration([...path, key], `${quote(key)} is unknown: the keys here are ${known.join(", ")}`);
      }
      read[key as keyof Shape] = readers[key as keyof Shape](each, [...path, key]);
    }
    return read;
  };
}

/** A section whose lines are all commented out is null, and `export --json` writes an empty one as a list. */
function entries(value: unknown, path: Path, example: string): [string, unknown][] {
  if (value === null || (Array.isArray(value) && value.length === 0)) return [];
  if (value instanceof Map) return [...value].map(([key, each]) => [String(key), each]);
  throw new InvalidDeclaration(path, `expected keys and values, such as \`${example}\``);
}

function scalar<T>(parse: (typed: string) => T): Reader<T> {
  return (value, path) => {
    const key = path.at(-1);
    // A template that left a value out may have meant to keep it or to clear it.
    if (value === null) throw new InvalidDeclaration(path, `${key} has no value: give one, or leave it out to keep it`);
    if (typeof value !== "string") {
      throw new InvalidDeclaration(path, `${key} must be one value: put it in quotes if it has brackets or a colon`);
    }
    try {
      return parse(value);
    } catch (error) {
      throw new InvalidDeclaration(path, `${key} cannot be ${quote(value)}. ${(error as Error).message}`);
    }
  };
}

/** Protobuf's own spelling, such as `ROLE_VOTER`, is taken too. */
function choose<Choices extends object>(choices: Choices, typed: string, shown?: string): keyof Choices {
  const word = typed
    .trim()
    .replace(/^(ROLE|PROMOTION|JOIN_MODE)_/, "")
    .toLowerCase();
  if (Object.hasOwn(choices, word)) return word as keyof Choices;
  throw new Error(`Give ${shown ?? Object.keys(choices).join(" or ")}.`);
}
