import { create, toJsonString } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { GetStatusResponseSchema } from "@quorate/api/v1/membership";
import { DeclaredRosterSchema, JoinMode, Promotion, Role } from "@quorate/api/v1/roster";
import { parseRosterFile } from "@quorate/policy/roster-file";
import { defaultPolicy } from "@quorate/state";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { declare, formatRosterFile } from "./write-file.ts";

const read = (text) => parseRosterFile(text, "roster.yaml");
const clean = `policy: { promotion: manual, targetVoters: 3, join: "off" }
members:
  - { name: a, address: "10.0.1.7:7401", zone: east, role: voter }
  - { name: b, address: "10.0.1.8:7401", zone: east, role: voter, neverLead: true }
`;

describe("a roster file", () => {
  it("leaves what it omits unset", () => {
    const { policy, members } = read(clean);
    expect(policy).toEqual({
      $typeName: "quorate.v1.Policy",
      promotion: Promotion.MANUAL,
      targetVoters: 3,
      join: JoinMode.OFF,
    });
    expect(members).toMatchObject([{ name: "a", role: Role.VOTER }, { neverLead: true }]);
    expect([members[0].neverLead, members[0].hold, members[0].controlEndpoint]).toEqual(Array(3).fill(undefined));
  });

  it.each(
    Object.entries({
      JSON: JSON.stringify(parse(clean), null, "\t"),
      "comments and markers": `# fleet\n---\n${clean.replaceAll("}\n", "} # note\n\n")}heirs:\n  # old: a\n...\n`,
      "blocks, capitals and another order": `members:
- name: " B"
  address: 10.0.1.8:7401
  role: Voter
  zone: east
  neverLead: Yes
- {name: a, address: 10.0.1.7:7401, zone: 'east', role: VOTER}
policy:
    join: off
    promotion: Manual
    targetVoters: 3.0`,
      "an anchor and a merge": clean
        .replace("- { name: a", "- &a { name: a")
        .replace('8:7401", zone: east, role: voter', '8:7401", <<: *a'),
    }),
  )("reads the same with %s", (_, text) => {
    expect(read(text)).toEqual(read(clean));
  });

  it.each(["no", "010", "1.10", "1e3", "2026-01-01", "true"])("keeps the zone %s as it was typed", (zone) => {
    expect(read(clean.replace("east", zone)).members[0].zone).toBe(zone);
  });

  it.each([
    ["", "line 1: it declares no `members`"],
    ["members: []", "line 1: a roster has from 1 to"],
    ["- name: a", "line 1: expected keys and values"],
    ["members:\n  name: a", "line 1: members must be a list"],
    ["members:\n\t- name: a", "line 2: not YAML: Tabs"],
    ["members:\n  - name: a\n    adress: x:1", 'line 3: "adress" is unknown: the keys here are name, address'],
    ["members:\n  - {name: a, address: x:1}\n  - name: b", 'line 3: "b" has no address'],
    ["members:\n  - name: a\n    address: [::1]", "line 3: address must be one value: put it in quotes"],
    ["members:\n  - name: a\n    address: x:1\n    zone:", "line 4: zone has no value"],
    ["members:\n  - name: a\n    address: x:1\n    name: b", "line 4: name is given twice"],
    ["members:\n  - name: a\n    address: x:99999", "line 3: "],
    [clean.replace("name: b", "name: A"), "line 4: a is declared twice"],
    [clean.replace("1.8", "1.7"), "line 4: b has the same address as a"],
    [clean.replace("role: voter", "role: leader"), 'line 3: role cannot be "leader". Give voter or learner.'],
    [clean.replace("true", "ture"), 'line 4: neverLead cannot be "ture". Give true or false.'],
    [
      `policy:\n  join: open\n  targetVoters: 11\n${clean.split("\n").slice(1).join("\n")}`,
      "line 3: target_voters must be",
    ],
    [
      clean.replace("targetVoters: 3", "maxLeaseTtl: 30"),
      'line 1: maxLeaseTtl cannot be "30". Give a duration with its unit',
    ],
    [`${clean}heirs:\n  x: a\n  y: z`, "line 7: z, the heir of y, is not among the members"],
    [`${clean}heirs:\n  x: *first`, "line 6: *first names no anchor"],
    [`${clean}---\n${clean}`, "line 5: a second document begins here"],
    [`${clean}heirs: !include heirs.yaml`, "line 5: not YAML: Unresolved tag"],
  ])("names the line and the cause for %j", (text, message) => {
    expect(() => read(text)).toThrow(`roster.yaml, ${message}`);
  });

  it("refuses aliases that expand without bound, and nesting without end", () => {
    const levels = Array.from({ length: 20 }, (_, at) => `l${at + 1}: &l${at + 1} [${`*l${at},`.repeat(9)}]`);
    expect(() => read(["l0: &l0 [x]", ...levels].join("\n"))).toThrow(/roster.yaml: Excessive alias count/);
    expect(() => read("[".repeat(100_000))).toThrow(/^roster.yaml/);
  });
});

describe("an exported roster", () => {
  const policy = {
    ...defaultPolicy,
    join: JoinMode.OFF,
    replaceFailedAfter: durationFromMs(30 * 86_400_000 + 5),
    maxBytes: 500_000_001n,
  };
  const zones = ["", "null", "no", "a: b, #c", "'\"", "Zürich", "*x"];
  const members = zones.map((zone, at) => ({ name: `0${at}`, address: `[::1]:740${at}`, zone, role: 1 + (at % 2) }));
  const declared = declare(create(GetStatusResponseSchema, { policy, members }));

  it("declares an operator's hold, and not self-healing's", () => {
    const held = [false, true].map((heldByHealing) => ({ role: Role.LEARNER, held: true, heldByHealing }));
    const exported = declare(create(GetStatusResponseSchema, { members: held }));
    expect(exported.members.map(({ hold }) => hold)).toEqual([true, undefined]);
  });

  it("reads back as it was, from YAML and from JSON", () => {
    expect(read(formatRosterFile(declared))).toEqual(declared);
    expect(read(toJsonString(DeclaredRosterSchema, declared, { alwaysEmitImplicit: true }))).toEqual(declared);
  });

  it("means the same to a tool that reads YAML 1.1", () => {
    const text = formatRosterFile(declared);
    expect(parse(text, { version: "1.1" })).toEqual(parse(text));
  });
});
