import { Code, ConnectError } from "@connectrpc/connect";
import type { Authenticator } from "../identity/authenticator.ts";
import { invalidToken } from "./authorize.ts";
import type { Call } from "./call.ts";
import { errorOf } from "./errors.ts";

/** The error with which a call must end, if the token that let it in no longer holds. */
export function checkStanding(call: Call, authenticator: Authenticator): ConnectError | undefined {
  const standing = authenticator.standing(call.principal);
  if (standing === "same") return undefined;
  if (standing === "ended") return call.unauthenticated(invalidToken);
  if (standing === "changed") return new ConnectError("the token's grant changed: call again", Code.Unavailable);
  return errorOf(standing, call.caller);
}
