import { create, toBinary } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { BatchSchema, MemberSchema, PayloadSchema } from "@quorate/api/storage/v1/log";
import { Reason } from "@quorate/api/v1/errors";
import { Outcome } from "@quorate/api/v1/membership";
import { type Entry, towards } from "@quorate/raft";
import {
  addPage,
  apply,
  configurationOf,
  emptyState,
  isRefusal,
  noRoster,
  type State,
  storedReceipt,
} from "../index.ts";

export const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

/** A state, and the log that is applied to it. It starts with the voters a, b and c. */
export class Machine {
  state = emptyState();
  readonly log: Entry[] = [];
  clockMs = 0;
  touched: readonly string[] = [];
  #sequence = 0n;

  constructor(policy = {}) {
    const roster = { ...this.rosterOf("abc"), policy: { ...noRoster.policy, ...policy } };
    this.change({ command: "bootstrap", target: "a", roster });
  }

  /** It starts at cluster version 1. */
  upgrade(clusterVersion = 2): this {
    this.change({ command: "upgrade", roster: { ...this.state.roster, clusterVersion } });
    return this;
  }

  get index(): bigint {
    return BigInt(this.log.length);
  }

  rosterOf(voters: string, learners = "") {
    const members = [...voters, ...learners]
      .sort()
      .map((name) =>
        create(MemberSchema, { name, address: `${name}:7000`, disk: `disk-${name}`, voter: voters.includes(name) }),
      );
    return { ...this.state.roster, members };
  }

  append(kind, configuration?) {
    const data = toBinary(PayloadSchema, create(PayloadSchema, { clockMs: BigInt(this.clockMs), traceparent, kind }));
    const entry = { index: this.log.length + 1, term: 2, data, configuration };
    this.log.push(entry);
    const { answer, touched } = apply(this.state, entry);
    this.touched = touched;
    return answer;
  }

  change(fields, configuration = fields.roster && configurationOf(fields.roster)) {
    const usual = { origin: { actor: "admin" }, outcome: Outcome.COMMITTED, timeMs: 1_700_000_000_123n };
    this.append({ case: "change", value: { ...usual, ...fields } }, configuration);
    return storedReceipt(this.state, fields.origin)?.receipt;
  }

  joint(fields) {
    return this.change(fields, towards(configurationOf(this.state.roster), configurationOf(fields.roster)));
  }

  batch(fields) {
    return this.append({ case: "batch", value: toBinary(BatchSchema, create(BatchSchema, fields)) });
  }

  /** Applies one command as the next of a session, and gives its result. */
  run(command, waitMs = 0) {
    const sequence = ++this.#sequence;
    const session = { id: "default", sequence, floor: sequence };
    return this.batch({ session, commands: [command], waitMs: BigInt(waitMs) })[0];
  }

  expire(name: string, stamp: bigint): void {
    this.append({ case: "expiry", value: { leases: [{ name, stamp }] } });
  }

  /** Commits an entry that only carries the clock. */
  wait(ms: number): void {
    this.clockMs += ms;
    this.append({ case: undefined });
  }
}

const command = (kind, value) => ({ kind: { case: kind, value } });
export const assign = (key, home = "a") => command("assign", { key, home });
export const transfer = (key, home, expectedEpoch?) => command("transfer", { key, home, expectedEpoch });
export const advance = (key, expectedEpoch?) => command("advance", { key, expectedEpoch });
export const forget = (key, expectedEpoch?) => command("forget", { key, expectedEpoch });
export const acquire = (name, holder, ms = 5000) => command("acquire", { name, holder, ttl: durationFromMs(ms) });
export const renew = (name, epoch) => command("renew", { name, epoch });
export const release = (name, epoch) => command("release", { name, epoch });

/** The reason of a refusal, or of a result that holds one. */
export function reasonOf(answer): string | undefined {
  const refusal = isRefusal(answer) ? answer : answer?.refusal;
  return refusal && Reason[refusal.reason];
}

export function restored(pages: Iterable<Uint8Array>): State {
  const state = emptyState();
  for (const page of pages) addPage(state, page);
  return state;
}

/** Every field of a state as plain data, since equality does not see into private fields. */
export function dump(state: State) {
  const plain = {
    ...state,
    rosters: state.rosters.slice(),
    records: state.records.slice(),
    events: state.events.slice(),
    keys: [...state.keys.from("")],
    grants: [...state.grants.from("")],
    dataRecords: [...state.dataRecords.from("")],
    groups: Array.from(state.groups.from(""), ([, { workers, byName, ...group }]) => ({
      ...group,
      workers: Array.from(workers, ({ row }) => row.id),
      byName: Array.from(byName.values(), ({ row }) => row.id).sort(),
    })),
    workers: Array.from(state.workers.values(), ({ row, owned, givingUp }) => ({
      row,
      owned: [...owned].sort(),
      givingUp: [...givingUp].sort(),
    })),
    presences: Array.from(state.presences, ([id, presence]) => [
      id,
      { ...presence, workers: [...presence.workers.keys()] },
    ]),
    waiters: state.shares.waiters.used,
    retryResultCount: state.shares.results.used,
    retryBytes: state.shares.resultBytes.used,
    eventBytes: state.events.bytes,
    keysByHome: Object.fromEntries(state.keysByHome),
  };
  return JSON.parse(
    JSON.stringify(plain, (field, value) => {
      if (field === "$typeName") return undefined;
      if (value instanceof Map || value instanceof Set) return [...value];
      return typeof value === "bigint" ? String(value) : value;
    }),
  );
}
