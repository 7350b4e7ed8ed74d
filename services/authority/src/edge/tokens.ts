import { timestampMs } from "@bufbuild/protobuf/wkt";
import { ConnectError, type ServiceImpl } from "@connectrpc/connect";
import { Reason, type Refusal } from "@quorate/api/v1/errors";
import type { CreateTokenRequest, TokenService } from "@quorate/api/v1/tokens";
import { drawSecret } from "@quorate/client/secrets";
import { refuse } from "@quorate/state";
import type { Authenticator } from "../identity/authenticator.ts";
import { isScope } from "../identity/principal.ts";
import type { Authority } from "../logic/authority.ts";
import { type Call, callOf } from "./call.ts";
import { change } from "./change.ts";
import { unwrap } from "./errors.ts";
import { beyondPrefix } from "./prefix.ts";

/** `administration:write` is among them for `lease revoke`. */
const limitedByPrefix = ["ownership:read", "ownership:write", "administration:write"] as const;

export function createTokenHandlers(
  authority: Authority,
  authenticator: Authenticator,
): ServiceImpl<typeof TokenService> {
  /** Two tokens of one name would be one actor, with the same presences, receipts and name in the audit history. */
  const creator: Pick<Authority, "change"> = {
    async change(command, caller) {
      const name = "name" in command.request ? command.request.name.trim().toLowerCase() : "";
      if (authenticator.fileHas(name)) {
        return {
          refusal: refuse("DUPLICATE_TOKEN", `the principals file has a token named ${name}: choose another name`),
        };
      }
      const answer = await authority.change(command, caller);
      return answer.refusal ? { refusal: explainReuse(answer.refusal, name) } : answer;
    },
  };

  return {
    async createToken(request, context) {
      const call = callOf(context);
      requireHeld(call, request);
      const { secret, sha256 } = request.sha256 ? { secret: "", sha256: request.sha256 } : drawSecret();
      const changed = await change(creator, { kind: "create-token", request: { ...request, sha256 } }, call);
      return { ...changed, token: changed.receipt ? secret : "" };
    },

    async listTokens(_request, context) {
      const { caller } = callOf(context);
      return { tokens: unwrap(await authority.listTokens(caller), caller) };
    },

    revokeToken: (request, context) => change(authority, { kind: "revoke-token", request }, callOf(context)),
  };
}

/** Denies a token that could do anything which the caller's cannot. */
function requireHeld(call: Call, { scopes, prefix, expires }: CreateTokenRequest): void {
  const own = call.principal;
  const lacking = scopes.filter(isScope).find((scope) => !own.scopes.includes(scope));
  if (lacking) throw call.deny(lacking);
  const limited = limitedByPrefix.find((scope) => scopes.includes(scope));
  if (limited && !prefix.startsWith(own.prefix)) {
    throw advise(call.deny(beyondPrefix(limited)), `a prefix that starts with ${JSON.stringify(own.prefix)}`);
  }
  if ((expires ? timestampMs(expires) : Number.POSITIVE_INFINITY) > own.expiry) {
    const lacked = `administration:write after ${new Date(own.expiry).toISOString()}, when the caller's token expires`;
    throw advise(call.deny(lacked), "an expiry no later than that");
  }
}

function advise({ rawMessage, code }: ConnectError, term: string): ConnectError {
  return new ConnectError(`${rawMessage}: give the new token ${term}`, code);
}

/** A retry that drew another secret is another command. */
function explainReuse(refusal: Refusal, name: string): Refusal {
  if (refusal.reason !== Reason.IDEMPOTENCY_KEY_REUSED) return refusal;
  const cause = "a command with this idempotency key has taken effect, and a secret is shown only once";
  return {
    ...refusal,
    message: `${cause}: if that of ${name} was lost, revoke it, and create it again with a new key`,
  };
}
