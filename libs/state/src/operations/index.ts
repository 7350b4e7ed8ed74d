import { isFieldSet, type Message } from "@bufbuild/protobuf";
import type { Refusal } from "@quorate/api/v1/errors";
import type { Command, Query, Result } from "@quorate/api/v1/ownership";
import { isRefusal, refuse } from "../refusal.ts";
import { checkVersion, newestClusterVersion } from "../versions.ts";
import * as groups from "./groups.ts";
import * as keys from "./keys.ts";
import * as leases from "./leases.ts";
import type { CommandKind, CommandOperation, Operation, QueryOperation } from "./operation.ts";
import * as presences from "./presences.ts";
import * as records from "./records.ts";
import { transact } from "./transact.ts";
import * as workers from "./workers.ts";

export type { CommandOperation, Operation, QueryOperation } from "./operation.ts";

/** By the name of their RPC. */
export const operations = {
  ...keys,
  ...leases,
  ...presences,
  ...records,
  transact,
  ...workers,
  ...groups,
} satisfies Record<string, Operation>;

export type OperationName = keyof typeof operations;

export function mapOperations<Value>(
  make: (operation: Operation, name: OperationName) => Value,
): Record<OperationName, Value> {
  const entries = Object.entries(operations).map(([name, each]) => [name, make(each, name as OperationName)]);
  return Object.fromEntries(entries);
}

type Defined = Extract<(typeof operations)[OperationName], { command: CommandKind }>;

/** This fails to compile while a case of `Command` has no operation. */
export const commandOperations: Record<CommandKind, CommandOperation> = Object.fromEntries(
  Object.values(operations).flatMap((operation) => ("command" in operation ? [[operation.command, operation]] : [])),
) as { [Each in Defined as Each["command"]]: Each };

export const unknownCommand: Refusal = refuse(
  "INVALID_REQUEST",
  "the command is empty, or of a kind that this version does not know",
);

/** What can be said against a request in a cluster at this version, without looking at the state. */
export function checkRequest(operation: Operation, request: Message, clusterVersion: number): Refusal | undefined {
  const tooNew = clusterVersion < newestClusterVersion ? checkVersions(operation, request, clusterVersion) : undefined;
  return tooNew ?? operation.check(request) ?? operation.checkAtEdge?.(request);
}

export function checkCommand({ kind }: Command, clusterVersion: number): Refusal | undefined {
  return kind.case ? checkRequest(commandOperations[kind.case], kind.value, clusterVersion) : unknownCommand;
}

/** Whether every command is of such an operation. An empty one does nothing, and passes for either. */
export function allAre(quality: "urgent" | "repeatable", commands: readonly Command[]): boolean {
  return commands.every(({ kind }) => !kind.case || commandOperations[kind.case][quality]);
}

/** Whether every command renews, releases or deletes. No limit in bytes refuses those. */
export function keepOrFree(commands: readonly Command[]): boolean {
  return commands.every(
    ({ kind }) => !kind.case || commandOperations[kind.case].urgent || commandOperations[kind.case].deletes,
  );
}

export function commandOf(operation: CommandOperation, request: Message): Command {
  return { $typeName: "quorate.v1.Command", kind: { case: operation.command, value: request } as Command["kind"] };
}

export function queryOf(operation: QueryOperation, request: Message): Query {
  return { $typeName: "quorate.v1.Query", epoch: 0n, detailed: false, ...operation.query(request) };
}

export function weighCommand({ kind }: Command): number {
  return (kind.case && commandOperations[kind.case].weigh?.(kind.value)) || 1;
}

export function weighCommands(commands: readonly Command[]): number {
  return commands.reduce((sum, command) => sum + weighCommand(command), 0);
}

/** The names that a command touches. */
export function namesIn({ kind }: Command): readonly string[] {
  return kind.case ? commandOperations[kind.case].names(kind.value) : [""];
}

export function responseOf(operation: Operation, result: Result, request: Message): Message | Refusal {
  const answer = result.refusal ?? operation.respond(result, request);
  if (isRefusal(answer)) return answer;
  return { $typeName: operation.method.output.typeName, ...answer };
}

export function versionOfField({ fields }: Operation, localName: string): number {
  return (fields as Record<string, number>)[localName] as number;
}

function checkVersions(operation: Operation, request: Message, clusterVersion: number): Refusal | undefined {
  const { method, version } = operation;
  if (version > clusterVersion) return checkVersion(method.name, version, clusterVersion);
  for (const field of method.input.fields) {
    const needed = versionOfField(operation, field.localName);
    if (needed <= clusterVersion || !isFieldSet(request, field)) continue;
    return checkVersion(`${method.name} with ${field.name}`, needed, clusterVersion);
  }
  return undefined;
}
