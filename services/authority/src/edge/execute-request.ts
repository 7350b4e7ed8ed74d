import { create } from "@bufbuild/protobuf";
import { codeToString } from "@connectrpc/connect/protocol-connect";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import {
  type ExecuteRequest,
  type ExecuteResponse,
  ExecuteResponseSchema,
  OwnershipService,
  type Result,
} from "@quorate/api/v1/ownership";
import { codeOf } from "@quorate/client";
import { refuse } from "@quorate/state";
import { namesIn } from "@quorate/state/operations";
import type { Principal } from "../identity/principal.ts";
import type { Authority, Caller, Refusable } from "../logic/authority.ts";
import { type Call, deadlineAfter } from "./call.ts";
import { withTraceId } from "./errors.ts";
import { checkHistory } from "./lost-history.ts";
import { beyondPrefix } from "./prefix.ts";

/** Tells the stream's requests from the stream itself, in spans and metrics. */
const method = "ExecuteRequest";
const spanName = `${OwnershipService.typeName}/${method}`;

/** Answers one request of an Execute stream. It is a trace and an authorization of its own. */
export async function executeRequest(
  authority: Authority,
  request: ExecuteRequest,
  call: Call,
): Promise<ExecuteResponse> {
  const { world, recorder, principal } = call;
  const started = world.clock.now();
  const span = world.tracer.root(spanName, { traceparent: request.traceparent, always: false });
  const { traceparent } = span;
  span.set({ actor: principal.name, commands: request.commands.length, queries: request.queries.length });

  const authorizing = world.tracer.child("authorize", traceparent);
  const missingScope = missingFor(request, principal);
  authorizing.end(missingScope && "denied");
  if (missingScope) {
    const code = codeToString(call.deny(missingScope, traceparent).code);
    recorder.ended(method, code);
    span.end(code);
    return create(ExecuteResponseSchema, { id: request.id, missingScope });
  }

  const caller = {
    actor: principal.name,
    prefix: principal.prefix,
    deadline: deadlineAfter(started, request.timeoutMs || undefined),
    traceparent,
  };
  const { value: results = [], refusal } = await run(authority, request, caller);
  function noted(each: Refusal): Refusal {
    recorder.refused(Reason[each.reason] ?? "");
    return withTraceId(each, caller);
  }
  const { clusterId, generation } = authority.known();
  const response = create(ExecuteResponseSchema, { id: request.id, clusterId, generation });
  response.results = results.map((result) => (result.refusal ? { ...result, refusal: noted(result.refusal) } : result));
  if (refusal) response.refusal = noted(refusal);
  recorder.ended(method, refusal ? codeToString(codeOf(refusal.reason)) : "ok", world.clock.now() - started);
  span.end(refusal && Reason[refusal.reason]);
  return response;
}

/** One with a session and no commands only raises the session's floor. */
function writes({ commands, queries, session }: ExecuteRequest): boolean {
  return commands.length > 0 || (queries.length === 0 && session !== undefined);
}

function missingFor(request: ExecuteRequest, { scopes, prefix }: Principal): string | undefined {
  const { commands, queries } = request;
  if (writes(request) && !scopes.includes("ownership:write")) return "ownership:write";
  if (queries.length > 0 && !scopes.includes("ownership:read")) return "ownership:read";
  if (prefix === "") return undefined;
  if (commands.some((command) => namesIn(command).some((name) => !name.startsWith(prefix))))
    return beyondPrefix("ownership:write");
  if (queries.some(({ kind }) => !kind.value?.startsWith(prefix))) return beyondPrefix("ownership:read");
  return undefined;
}

function run(
  authority: Authority,
  request: ExecuteRequest,
  caller: Caller,
): Promise<Refusable<Result[]>> | Refusable<Result[]> {
  const { commands, session, queries } = request;
  const lost = checkHistory(authority.known(), request);
  if (lost) return { refusal: lost };
  // An empty request is how a client asks whether this authority still runs.
  if (!writes(request)) return queries.length > 0 ? authority.read(queries, false, caller) : { value: [] };
  if (queries.length > 0) return { refusal: refuse("INVALID_REQUEST", "a request holds either commands or queries") };
  return authority.writeBatch({ session, commands }, caller);
}
