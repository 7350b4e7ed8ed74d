import { readFileSync } from "node:fs";
import { AuditService } from "@quorate/api/v1/audit";
import { ReasonSchema } from "@quorate/api/v1/errors";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { TokenService } from "@quorate/api/v1/tokens";
import { QuorateError } from "@quorate/client";
import { limits, refuse } from "@quorate/state";
import { describe, expect, it } from "vitest";
import { createProgram } from "./program.ts";
import { describeFailure } from "./shared/errors.ts";

/** A page's sections by anchor, each with its prose and the cells of its table's rows. */
function read(page) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const sections = text.split(/^#+ /m).map((section) => {
    const [title, ...lines] = section.split("\n");
    const table = lines.filter((line) => line.startsWith("|")).slice(2);
    const rows = table.map((line) =>
      line
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
    const prose = lines.filter((line) => !line.startsWith("|")).join("\n");
    return [title.toLowerCase().replaceAll(" ", "-"), { prose, rows }];
  });
  return Object.fromEntries(sections);
}

const quoted = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, word]) => word);

describe("the command line reference", () => {
  const page = read("cli.md");
  const leaves = (command, path) =>
    command.commands.length === 0
      ? [[path.join(" "), command]]
      : command.commands.flatMap((each) => leaves(each, [...path, each.name()]));
  const commands = leaves(createProgram(), []);
  const rows = new Map(page.commands.rows.map((row) => [/^`([a-z]+(?: [a-z]+)?)/.exec(row[0])[1], row]));

  const flagsIn = (cell) =>
    [...cell.matchAll(/`(--[a-z-]+)`(?: \(([^)]+)\))?/g)].map(([, flag, shown]) => [flag, shown]);
  const linkedFrom = (text) =>
    [...text.matchAll(/\(#([a-z]+-flags)\)/g)].flatMap(([, anchor]) => [
      ...page[anchor].rows.flatMap(([cell]) => flagsIn(cell)),
      ...linkedFrom(page[anchor].prose),
    ]);

  it("lists exactly the commands that exist", () => {
    expect([...rows.keys()].sort()).toEqual(commands.map(([name]) => name).sort());
  });

  it.each(commands)("gives the arguments, flags and defaults of %s", (name, command) => {
    const [usage, , cell] = rows.get(name);
    const words = usage
      .replaceAll("`", "")
      .slice(name.length)
      .split(" ")
      .filter((word) => /[A-Z]/.test(word));
    expect(words.map((word) => !word.startsWith("["))).toEqual(
      command.registeredArguments.map(({ required }) => required),
    );

    const documented = new Map([...linkedFrom(cell), ...flagsIn(cell)]);
    expect([...documented.keys()].sort()).toEqual(command.options.map(({ long }) => long).sort());
    for (const { long, description, defaultValue, defaultValueDescription } of command.options) {
      const actual = defaultValueDescription ?? defaultValue ?? /\(default: (.*)\)/.exec(description)?.[1];
      if (documented.get(long)) expect([long, documented.get(long)]).toEqual([long, String(actual)]);
    }
  });

  it("names each client flag's variable, and every service flag has its own", () => {
    const { options } = new Map(commands).get("status");
    for (const [flag, variable] of page["client-flags"].rows) {
      expect(options.find(({ long }) => long === quoted(flag)[0]).envVar).toBe(quoted(variable)[0]);
    }
    for (const { long, envVar } of commands.flatMap(([name, each]) => (name.startsWith("serve") ? each.options : []))) {
      expect(envVar).toBe(`QUORATE_${long.slice(2).toUpperCase().replaceAll("-", "_")}`);
    }
  });
});

describe("the API reference", () => {
  const page = read("api.md");

  it("lists exactly the RPCs that exist, and marks the streams", () => {
    const kinds = { unary: undefined, server_streaming: "stream", bidi_streaming: "bidirectional" };
    const actual = [MembershipService, OwnershipService, AuditService, TokenService].flatMap(({ name, methods }) =>
      methods.map((method) => [name, method.name, kinds[method.methodKind]].join(" ")),
    );
    const documented = page.rpcs.rows.flatMap(([service, , cell]) =>
      [...cell.matchAll(/`(\w+)`(?: \((\w+))?/g)].map(([, rpc, kind]) => [quoted(service), rpc, kind].join(" ")),
    );
    expect(documented.sort()).toEqual(actual.sort());
  });

  it("gives every reason its code, and says whether a retry helps", () => {
    const actual = ReasonSchema.values.slice(1).map(({ localName }) => {
      const { code } = describeFailure(new QuorateError(localName, ""));
      return [`\`${localName}\``, `\`${code}\``, refuse(localName, "").retryable ? "yes" : "no"];
    });
    expect(page.errors.rows.map((row) => row.slice(0, 3)).sort()).toEqual(actual.sort());
  });

  it("gives the limits that the replicated state enforces", () => {
    const numbers = page.limits.rows.map(([what, limit]) => [what, Number.parseInt(limit.replaceAll(",", ""), 10)]);
    expect(Object.fromEntries(numbers)).toMatchObject({
      Members: limits.members,
      Voters: limits.voters,
      "Commands in one message": limits.batchCommands,
      "Name or holder": limits.nameBytes,
      "Worker's name": limits.workerNameBytes,
      "Value of a lease": limits.leaseValueBytes / 1024,
      "Record or checkpoint": limits.recordValueBytes / 1024,
      "Operations in a transaction": limits.transactOperations,
      "Permits of a semaphore": limits.permits,
      "Tokens in the cluster": limits.tokens,
      Groups: limits.groups,
      "Partitions in a group": limits.partitions,
      "Workers in a group": limits.workersPerGroup,
      "Idempotency key": limits.idempotencyKeyBytes,
      "Waiters for one lease": limits.waitersPerLease,
      "Rows in a page": limits.pageRows,
      "Roster versions that a watch can resume from": limits.rosters,
      "Ownership events that a watch can resume from": limits.events,
    });
  });
});
