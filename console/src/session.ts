import { type Client, Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { AuditService } from "@quorate/api/v1/audit";
import { type GetCallerResponse, MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { TokenService } from "@quorate/api/v1/tokens";
import type { Scope } from "@quorate/policy/scopes";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

export interface Session {
  readonly caller: GetCallerResponse;
  readonly membership: Client<typeof MembershipService>;
  readonly ownership: Client<typeof OwnershipService>;
  readonly audit: Client<typeof AuditService>;
  readonly tokens: Client<typeof TokenService>;
  may(scope: Scope): boolean;
}

const storageKey = "quorate-token";

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext) as Session;
}

export function savedToken(): string | null {
  return sessionStorage.getItem(storageKey);
}

/** Keeps the token for this tab only. `onRejected` is called once, when the authority first does not accept it. */
export async function signIn(token: string, onRejected: () => void): Promise<Session> {
  let rejection: unknown;
  const authorize: Interceptor = (next) => async (request) => {
    // Each further call would be a denial in the audit history.
    if (rejection) throw rejection;
    request.header.set("authorization", `Bearer ${token}`);
    return next(request).catch((error: unknown) => {
      if (!rejection && ConnectError.from(error).code === Code.Unauthenticated) {
        rejection = error;
        onRejected();
      }
      throw error;
    });
  };
  // Relative to the page, so that a proxy may serve the authority under a path.
  const transport = createConnectTransport({ baseUrl: new URL(".", location.href).href, interceptors: [authorize] });
  const membership = createClient(MembershipService, transport);
  const caller = await membership.getCaller({}, { timeoutMs: 3500 });
  sessionStorage.setItem(storageKey, token);
  return {
    caller,
    membership,
    ownership: createClient(OwnershipService, transport),
    audit: createClient(AuditService, transport),
    tokens: createClient(TokenService, transport),
    may: (scope) => caller.scopes.includes(scope),
  };
}

export function forgetToken(): void {
  sessionStorage.removeItem(storageKey);
}
