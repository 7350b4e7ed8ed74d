import { create } from "@bufbuild/protobuf";
import type { HandlerContext, ServiceImpl } from "@connectrpc/connect";
import { Outcome } from "@quorate/api/v1/membership";
import {
  type Command,
  CommandSchema,
  type OwnershipService,
  QuerySchema,
  type Result,
} from "@quorate/api/v1/ownership";
import { refuse } from "@quorate/state";
import type { Authority } from "../logic/authority.ts";
import { callOf } from "./call.ts";
import { change } from "./change.ts";
import { errorOf, unwrap } from "./errors.ts";
import { execute } from "./execute.ts";
import { nameOf, narrowed, requireCovered } from "./prefix.ts";

type Found = Pick<Result, "ownership" | "lease">;

export function createOwnershipHandlers(authority: Authority): ServiceImpl<typeof OwnershipService> {
  async function write(kind: Command["kind"], context: HandlerContext): Promise<Found & { created: boolean }> {
    const call = callOf(context);
    const command = create(CommandSchema, { kind });
    requireCovered(call, "ownership:write", nameOf(command));
    const { ownership, lease, created, refusal } = unwrap(await authority.write(command, call.caller), call.caller);
    if (refusal) throw errorOf(refusal, call.caller);
    return { ownership, lease, created };
  }

  async function read(kind: "key" | "lease", name: string, stale: boolean, context: HandlerContext): Promise<Found> {
    const call = callOf(context);
    requireCovered(call, "ownership:read", name);
    const query = create(QuerySchema, { kind: { case: kind, value: name } });
    const [result] = unwrap(await authority.read([query], stale, call.caller), call.caller);
    if (result?.refusal) throw errorOf(result.refusal, call.caller);
    return { ownership: result?.ownership, lease: result?.lease };
  }

  function unknown(message: string, context: HandlerContext): never {
    throw errorOf(refuse("UNKNOWN_KEY", message), callOf(context).caller);
  }

  return {
    assignKey: (value, context) => write({ case: "assign", value }, context),
    transferKey: (value, context) => write({ case: "transfer", value }, context),
    advanceKey: (value, context) => write({ case: "advance", value }, context),
    forgetKey: (value, context) => write({ case: "forget", value }, context),
    renewLease: (value, context) => write({ case: "renew", value }, context),
    releaseLease: (value, context) => write({ case: "release", value }, context),

    async acquireLease(request, context) {
      const call = callOf(context);
      requireCovered(call, "ownership:write", request.name);
      return unwrap(await authority.acquire(request, call.caller), call.caller);
    },

    async getKey({ key, stale }, context) {
      const { ownership } = await read("key", key, stale, context);
      return { ownership: ownership ?? unknown(`there is no key ${JSON.stringify(key)}`, context) };
    },

    async getLease({ name, stale }, context) {
      const { lease } = await read("lease", name, stale, context);
      return { lease: lease ?? unknown(`nobody holds the lease ${JSON.stringify(name)}`, context) };
    },

    async checkKey({ key, epoch }, context) {
      const { ownership } = await read("key", key, false, context);
      return { current: ownership?.epoch === epoch, ownership };
    },

    async checkLease({ name, epoch }, context) {
      const { lease } = await read("lease", name, false, context);
      return { current: lease?.epoch === epoch, lease };
    },

    async listKeys(request, context) {
      const call = callOf(context);
      return unwrap(await authority.listKeys(narrowed(call, request), call.caller), call.caller);
    },

    async listLeases(request, context) {
      const call = callOf(context);
      return unwrap(await authority.listLeases(narrowed(call, request), call.caller), call.caller);
    },

    async resumeLeases(request, context) {
      const { receipt } = await change(authority, { kind: "resume-leases", request }, callOf(context));
      return { resumed: receipt?.outcome === Outcome.COMMITTED };
    },

    async *watch(request, context) {
      const call = callOf(context);
      for await (const events of authority.watch(narrowed(call, request), call.caller))
        yield unwrap(events, call.caller);
    },

    execute: (requests, context) => execute(authority, requests, callOf(context)),
  };
}
