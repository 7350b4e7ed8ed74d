import { type Client, Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { AuditService } from "@quorate/api/v1/audit";
import { type GetCallerResponse, MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

export interface Session {
  readonly caller: GetCallerResponse;
  readonly membership: Client<typeof MembershipService>;
  readonly ownership: Client<typeof OwnershipService>;
  readonly audit: Client<typeof AuditService>;
}

const storageKey = "quorate-token";

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext) as Session;
}

export function savedToken(): string | null {
  return sessionStorage.getItem(storageKey);
}

/** Keeps the token for this tab only. `onRejected` is called whenever the authority does not accept it. */
export async function signIn(token: string, onRejected: () => void): Promise<Session> {
  const authorize: Interceptor = (next) => (request) => {
    request.header.set("authorization", `Bearer ${token}`);
    return next(request).catch((error: unknown) => {
      if (ConnectError.from(error).code === Code.Unauthenticated) onRejected();
      throw error;
    });
  };
  // Relative to the page, so that a proxy may serve the authority under a path.
  const transport = createConnectTransport({ baseUrl: new URL(".", location.href).href, interceptors: [authorize] });
  const membership = createClient(MembershipService, transport);
  const caller = await membership.getCaller({}, { timeoutMs: 10_000 });
  sessionStorage.setItem(storageKey, token);
  return {
    caller,
    membership,
    ownership: createClient(OwnershipService, transport),
    audit: createClient(AuditService, transport),
  };
}

export function signOut(): void {
  sessionStorage.removeItem(storageKey);
}
