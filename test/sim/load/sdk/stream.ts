import { create } from "@bufbuild/protobuf";
import type { GetAssignmentRequest, GetAssignmentResponse } from "@quorate/api/v1/groups";
import { type Command, type PresenceNews, type Result, SessionSchema } from "@quorate/api/v1/ownership";
import type { Attendance, Authority } from "@quorate/authority/logic";
import { canceled, fromRefusal, fromSessionless, QuorateError, unreachable } from "@quorate/client/errors";
import { allAre } from "@quorate/state/operations";
import { currentBuild } from "../../builds/current.ts";
import type { Gateway } from "../../world/gateway.ts";
import type { Process } from "../../world/scheduler.ts";
import type { World } from "../../world/world.ts";

export interface StreamOwner {
  readonly actor: string;
  readonly process: Process;
  /** How likely each message is to be held up, and each request to arrive again later. */
  readonly trouble: number;
  news(news: PresenceNews): void;
  broke(): void;
}

interface Pending {
  readonly command: Command;
  readonly timeoutMs: number;
  settle(outcome: Result | QuorateError): void;
}

interface Connection {
  readonly gateway: Gateway;
  readonly authority: Authority;
  readonly attendance: Attendance;
  readonly unanswered: Set<Pending>;
}

/** Stands in for the SDK's batchers and the authority's edge. Calls of one kind and one instant share a batch. */
export class Stream {
  /** Until then, nothing gets through in either direction. */
  cutUntil = 0;
  readonly #world: World;
  readonly #owner: StreamOwner;
  readonly #batches = new Map<unknown, Pending[]>();
  #connection: Connection | undefined;
  #next: number;

  constructor(world: World, owner: StreamOwner) {
    this.#world = world;
    this.#owner = owner;
    this.#next = world.random.integer(0, 1);
  }

  call(command: Command, timeoutMs: number, signal?: AbortSignal): Promise<Result> {
    const { clock } = this.#owner.process;
    return new Promise((resolve, reject) => {
      const abort = () => pending.settle(canceled());
      const cancel = clock.after(timeoutMs + 100, () => {
        if (this.#connection?.unanswered.has(pending)) this.break();
      });
      const pending: Pending = {
        command,
        timeoutMs,
        settle(outcome) {
          cancel();
          signal?.removeEventListener("abort", abort);
          if (outcome instanceof QuorateError) reject(outcome);
          else if (outcome.refusal) reject(fromRefusal(outcome.refusal));
          else resolve(outcome);
        },
      };
      signal?.addEventListener("abort", abort);
      const kind = command.kind.case;
      if (!this.#batches.has(kind)) clock.soon(() => this.#flush(kind));
      this.#batches.set(kind, [...(this.#batches.get(kind) ?? []), pending]);
    });
  }

  /** A unary call beside the stream, to the authority that the stream uses. */
  getAssignment(
    request: GetAssignmentRequest,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<GetAssignmentResponse> {
    const world = this.#world;
    const { actor, process } = this.#owner;
    const gateway = this.#connection?.gateway ?? world.random.pick(world.gateways);
    return new Promise((resolve, reject) => {
      const abort = () => settle(canceled());
      const cancel = process.clock.after(timeoutMs + 100, () => settle(unreachable(gateway.place, "no answer came")));
      const settle = (outcome: GetAssignmentResponse | QuorateError) => {
        cancel();
        signal?.removeEventListener("abort", abort);
        if (outcome instanceof QuorateError) reject(outcome);
        else resolve(outcome);
      };
      signal?.addEventListener("abort", abort);
      const serve = async () => {
        const { value, refusal } = await gateway.authority.getAssignment(
          request,
          world.caller(gateway, actor, timeoutMs),
        );
        this.#carry(process, () => settle(refusal ? fromRefusal(refusal) : value));
      };
      this.#carry(gateway.process, () => world.spawn(serve()));
    });
  }

  /** The authority sees the stream close. What is on its way there still arrives. */
  close(): void {
    const connection = this.#connection;
    this.#connection = undefined;
    if (connection) this.#carry(connection.gateway.process, () => connection.attendance.leave());
  }

  /** The client gives up on the stream, and its next call goes to the other authority. */
  break(): void {
    const connection = this.#connection;
    if (!connection) return;
    this.close();
    const error = unreachable(connection.gateway.place, "the stream broke");
    for (const pending of connection.unanswered) pending.settle(error);
    this.#owner.broke();
  }

  #connect(): Connection {
    const world = this.#world;
    const gateway = world.gateways[this.#next++ % world.gateways.length];
    const { authority } = gateway;
    const attendance = authority.attend(world.caller(gateway, this.#owner.actor, 0), (news) =>
      this.#respond(connection, () => this.#owner.news(news)),
    );
    const connection = { gateway, authority, attendance, unanswered: new Set<Pending>() };
    return connection;
  }

  #flush(kind: unknown): void {
    const world = this.#world;
    const batch = this.#batches.get(kind) ?? [];
    this.#batches.delete(kind);
    if (this.#connection?.gateway.authority !== this.#connection?.authority) this.break();
    this.#connection ??= this.#connect();
    const connection = this.#connection;
    const { gateway, authority, attendance, unanswered } = connection;
    for (const pending of batch) unanswered.add(pending);
    const answer = (outcomeAt: (at: number) => Result | QuorateError) =>
      this.#respond(connection, () => {
        for (const [at, pending] of batch.entries()) if (unanswered.delete(pending)) pending.settle(outcomeAt(at));
      });
    // The SDK makes these with calls of their own, for which an old authority has no route.
    if ((kind === "openPresence" || kind === "joinGroup") && gateway.build !== currentBuild) {
      answer(() => new QuorateError("UPGRADE_NEEDED", "this authority has no presences"));
      return;
    }

    const commands = batch.map(({ command }) => command);
    const session = allAre("repeatable", commands)
      ? undefined
      : create(SessionSchema, { id: world.random.id(), sequence: 1n });
    // A copy is the same operation to the model only if it has the same trace.
    const traceparent = session && world.traceparent();
    const errorOf = (refusal) => (session ? fromRefusal(refusal) : fromSessionless(refusal, gateway.place));
    const execute = async () => {
      const caller = world.caller(gateway, this.#owner.actor, batch[0].timeoutMs, traceparent);
      const answered = await authority.writeBatch({ session, commands }, caller);
      attendance.saw(answered.value ?? []);
      return answered;
    };
    this.#carry(gateway.process, () =>
      world.spawn(execute().then(({ value, refusal }) => answer((at) => (refusal ? errorOf(refusal) : value[at])))),
    );
    if (this.#troubled())
      world.scheduler.after(world.random.scale(20, 2000), () => world.spawn(execute()), gateway.process);
  }

  #respond(connection: Connection, hear: () => void): void {
    this.#carry(this.#owner.process, () => {
      if (this.#connection === connection) hear();
    });
  }

  #carry(to: Process, arrive: () => void): void {
    const { random, network, scheduler, now } = this.#world;
    if (now < this.cutUntil) return;
    const late = this.#troubled();
    scheduler.after(late ? random.scale(30, 900) : network.latencyMs * random.between(0.5, 1.5), arrive, to);
    // A late answer misleads most when it is the last.
    if (late && to === this.#owner.process && random.chance(0.1)) this.cutUntil = now + 2000;
  }

  #troubled(): boolean {
    return !this.#world.healed && this.#world.random.chance(this.#owner.trouble);
  }
}
