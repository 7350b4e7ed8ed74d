import { causeOf } from "@quorate/runtime";
import { isRefusal, refuse, traceIdOf } from "@quorate/state";
import type { Authenticator } from "../identity/authenticator.ts";
import type { Call } from "./call.ts";
import { errorOf } from "./errors.ts";

export const invalidToken = "the token is unknown, expired or revoked";

/** Finds out who is calling and whether they may, from the headers alone. Throws the denial. */
export async function authorize(call: Call, authenticator: Authenticator): Promise<void> {
  const span = call.world.tracer.child("authorize", call.span.traceparent);
  try {
    await authenticate(call, authenticator);
    const scope = call.rule.missing(call.principal);
    if (scope !== undefined) throw call.deny(scope);
    span.end();
  } catch (error) {
    span.end("denied");
    throw error;
  }
}

async function authenticate(call: Call, authenticator: Authenticator): Promise<void> {
  const token = /^bearer +(\S+)$/i.exec(call.context.requestHeader.get("authorization") ?? "")?.[1];
  if (token === undefined) throw call.unauthenticated('no token: send the header "Authorization: Bearer TOKEN"');
  const principal = await authenticator.authenticate(token, call.caller.deadline).catch((error: unknown) => {
    const fields = { cause: causeOf(error), traceId: traceIdOf(call.span.traceparent) };
    call.world.log.warn(fields, "cannot fetch the OIDC issuer's keys");
    throw errorOf(refuse("NODE_UNREACHABLE", "the token cannot be checked: its issuer does not answer"), call.caller);
  });
  if ("rejected" in principal) throw call.unauthenticated(invalidToken, principal.rejected);
  if (isRefusal(principal)) throw errorOf(principal, call.caller);
  call.identify(principal);
}
