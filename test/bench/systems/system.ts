export const heartbeatMs = 100;
export const electionMs = 1000;
export const keyCount = 10_000;
export const batchSize = 128;

/** 32 bytes, and scattered, so that neither system gains from keys that arrive in order. */
export function keyName(index: number): string {
  return `tenants/${(Math.imul(index, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0")}/shards/primary0`;
}

export const keys = Array.from({ length: keyCount }, (_, index) => keyName(index));

export interface Member {
  kill(signal: NodeJS.Signals): Promise<unknown>;
  start(): Promise<unknown>;
  pause(): void;
  resume(): void;
}

/** Runs one call of a longer procedure, so that a row can time it alone. */
export type Timed = <T>(call: () => Promise<T>) => Promise<T>;

export const untimed: Timed = (call) => call();

export interface Swap<M extends Member = Member> {
  readonly outgoing: M;
  readonly incoming: M;
}

/** Where a plain gRPC client sends its writes. */
export interface UnaryTarget {
  readonly system: "quorate" | "etcd";
  readonly address: string;
  readonly token?: string;
}

/** Waits for the lock, and has released it by the time that it resolves. */
export type WithLock = (name: string, work: () => unknown) => Promise<unknown>;

/** Three voters that hold `keys`. Operations take a counter, and pick the key from it. */
export interface System<M extends Member = Member> {
  /** Every server process. */
  pids(): number[];
  /** Waits until every member is up to date under one leader, and gives them with the leader first. */
  settle(): Promise<[M, ...M[]]>;
  /** Waits until the system would accept a membership change at once. */
  readyForChange(): Promise<void>;

  write(count: number): Promise<unknown>;
  read(count: number): Promise<unknown>;
  unaryTarget(): UnaryTarget;
  /** Two clients, each with a connection and a session of its own. */
  lockers(): Promise<[WithLock, WithLock]>;
  /** A write that does not depend on the leader's process. */
  writeDuringFault(count: number): Promise<unknown>;

  /** A member to be, which is not running. */
  define(): Promise<M>;
  /** A member to be, already running if the system allows that before it is added. */
  prepare(): Promise<M>;
  /** Ends with the learner running. */
  add(member: M, timed?: Timed): Promise<void>;
  promote(member: M, timed?: Timed): Promise<void>;
  remove(member: M, timed?: Timed): Promise<void>;
  replace(outgoing: M, incoming: M): Promise<void>;
  /** Replaces every voter, in as few steps as the system allows. */
  moveAll(swaps: Swap<M>[]): Promise<void>;
  /** Ends the process of a member that has left, and frees its ports. */
  discard(member: M): Promise<void>;
  close(): Promise<void>;
}
