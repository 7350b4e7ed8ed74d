import type { Message } from "@bufbuild/protobuf";
import type { HandlerContext, ServiceImpl } from "@connectrpc/connect";
import { Outcome } from "@quorate/api/v1/membership";
import type { OwnershipService, Result } from "@quorate/api/v1/ownership";
import { isRefusal, newestClusterVersion } from "@quorate/state";
import {
  checkRequest,
  commandOf,
  mapOperations,
  type Operation,
  type OperationName,
  queryOf,
  responseOf,
} from "@quorate/state/operations";
import type { Authority, Caller, Refusable } from "../logic/authority.ts";
import { callOf } from "./call.ts";
import { change } from "./change.ts";
import { errorOf, unwrap } from "./errors.ts";
import { execute } from "./execute.ts";
import type { Heartbeats } from "./heartbeats.ts";
import { pageEncoderFor } from "./page-encoder.ts";
import { narrowed, requireCovered } from "./prefix.ts";

type Handlers = ServiceImpl<typeof OwnershipService>;

export function createOwnershipHandlers(authority: Authority, heartbeats: Heartbeats): Handlers {
  async function perform(operation: Operation, request: Message, caller: Caller): Promise<Refusable<Result>> {
    if ("command" in operation) return authority.write(commandOf(operation, request), caller);
    // The read itself refuses what the cluster is too old for, once it knows.
    const invalid = checkRequest(operation, request, newestClusterVersion);
    if (invalid) return { refusal: invalid };
    const stale = "stale" in request && request.stale === true;
    const { value, refusal } = await authority.read([queryOf(operation, request)], stale, caller);
    return refusal ? { refusal } : { value: value[0] as Result };
  }

  const operations = mapOperations((operation) => async (request: Message, context: HandlerContext) => {
    const call = callOf(context);
    for (const name of operation.names(request)) requireCovered(call, operation.scope, name);
    const result = unwrap(await perform(operation, request, call.caller), call.caller);
    const response = responseOf(operation, result, request);
    if (isRefusal(response)) throw errorOf(response, call.caller);
    return response;
  });

  return {
    ...(operations as Pick<Handlers, OperationName>),

    listKeys: listing(authority.listKeys),
    listLeases: listing(authority.listLeases),
    listRecords: listing(authority.listRecords),
    listGroups: listing(authority.listGroups),

    async getGroup(request, context) {
      const call = callOf(context);
      requireCovered(call, "ownership:read", request.group);
      return unwrap(await authority.getGroup(request, call.caller), call.caller);
    },

    async getAssignment(request, context) {
      const { caller } = callOf(context);
      return unwrap(await authority.getAssignment(request, caller), caller);
    },

    async listPresences(request, context) {
      const { caller } = callOf(context);
      return unwrap(await authority.listPresences(request, caller), caller);
    },

    async resumeLeases(request, context) {
      const { receipt } = await change(authority, { kind: "resume-leases", request }, callOf(context));
      return { resumed: receipt?.outcome === Outcome.COMMITTED };
    },

    revokeLease(request, context) {
      const call = callOf(context);
      requireCovered(call, "administration:write", request.lease);
      return change(authority, { kind: "revoke-lease", request }, call);
    },

    watch: heartbeats.around(async function* (request, context) {
      const call = callOf(context);
      if (request.name) requireCovered(call, "ownership:read", request.name);
      const prepare = pageEncoderFor(context);
      for await (const page of authority.watch(narrowed(call, request), call.caller))
        yield prepare(unwrap(page, call.caller));
    }),

    observeLease: heartbeats.around(async function* (request, context) {
      const call = callOf(context);
      requireCovered(call, "ownership:read", request.name);
      for await (const each of authority.observeLease(request, call.caller)) yield unwrap(each, call.caller);
    }),

    execute: (requests, context) => execute(authority, requests, callOf(context)),
  };
}

function listing<Request extends { prefix: string }, Response>(
  list: (request: Request, caller: Caller) => Promise<Refusable<Response>>,
): (request: Request, context: HandlerContext) => Promise<Response> {
  return async (request, context) => {
    const call = callOf(context);
    return unwrap(await list(narrowed(call, request), call.caller), call.caller);
  };
}
