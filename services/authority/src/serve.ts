import { createClient, createContextValues } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { SinkService } from "@quorate/api/internal/v1/audit";
import { AuditService } from "@quorate/api/v1/audit";
import { MembershipService } from "@quorate/api/v1/membership";
import { OwnershipService } from "@quorate/api/v1/ownership";
import { TokenService } from "@quorate/api/v1/tokens";
import {
  addStandardServices,
  dial,
  guardHandler,
  type KeyPair,
  loadKeyPair,
  Reloading,
  type Runtime,
  type Service,
  watchCertificate,
  withProbes,
} from "@quorate/runtime";
import { sleep } from "@quorate/runtime/conditions";
import { shellWord } from "@quorate/state/findings";
import { historyAt } from "./audit/history.ts";
import { createAuditLink } from "./audit/index.ts";
import { callOf } from "./edge/call.ts";
import { Connections } from "./edge/connections.ts";
import { serveConsole } from "./edge/console-files.ts";
import { withCors } from "./edge/cors.ts";
import { errorOf } from "./edge/errors.ts";
import { connectionKey, Gate } from "./edge/gate.ts";
import { Heartbeats } from "./edge/heartbeats.ts";
import { Intake } from "./edge/intake.ts";
import { createMembershipHandlers } from "./edge/membership.ts";
import { OpenCalls } from "./edge/open-calls.ts";
import { createOwnershipHandlers } from "./edge/ownership.ts";
import { servePublic } from "./edge/public-server.ts";
import { Recorder } from "./edge/recorder.ts";
import { createTokenHandlers } from "./edge/tokens.ts";
import { Authenticator } from "./identity/authenticator.ts";
import type { OidcSettings } from "./identity/oidc.ts";
import type { Authority } from "./logic/authority.ts";
import { createAuthority } from "./logic/index.ts";
import { createNodeOpener } from "./node-stream.ts";
import { createStaticAuthority } from "./static-authority.ts";
import { watchAuthority } from "./vitals.ts";

export interface AuthoritySettings {
  readonly listen: string;
  /** The directory with the principals file. */
  readonly credentials: string;
  /** Where to look for the cluster, or the file of a static roster. */
  readonly roster: { readonly nodes: string[] } | { readonly file: string };
  readonly audit?: string | undefined;
  readonly tls?: { readonly cert: string; readonly key: string } | undefined;
  readonly insecurePlaintext: boolean;
  readonly corsOrigins: readonly string[];
  readonly oidc?: OidcSettings | undefined;
  readonly traceUrl: string;
  readonly consoleDirectory: URL;
}

/** How long calls in flight have to finish when the authority stops, and their last bytes to leave. */
const drainMs = 1500;
const lingerMs = 150;

export async function serveAuthority(settings: AuthoritySettings, runtime: Runtime): Promise<Service> {
  const { clock, credentials } = runtime;
  const { roster, oidc } = settings;
  const tls = settings.tls && watchPublicCertificate(settings.tls, runtime);
  const verifyJwt = oidc && (await import("./identity/oidc.ts")).createOidcVerifier(oidc);
  const staticRoster = "file" in roster;
  const sinkLink = settings.audit === undefined ? undefined : dial(settings.audit, "audit", credentials);
  const sink = sinkLink && createClient(SinkService, sinkLink.transport);
  const authority: Authority = staticRoster
    ? createStaticAuthority(roster.file)
    : createAuthority(roster.nodes, {
        ...runtime,
        open: createNodeOpener(runtime),
        askSink: sink && historyAt(sink),
        sinkStatus: (head, waitMs) => audit.sinkStatus(head, waitMs),
      });
  const authenticator = new Authenticator(settings.credentials, authority.tokens, verifyJwt, runtime);

  const audit = createAuditLink({
    world: runtime,
    sink,
    authority: staticRoster ? undefined : authority,
    callerOf: (context) => callOf(context).caller,
    errorOf,
  });
  const connections = new Connections(clock);
  const calls = new OpenCalls(authenticator, connections, clock);
  const heartbeats = new Heartbeats(clock);
  const followRecords = heartbeats.around(audit.handlers.followRecords);
  const membership = createMembershipHandlers({
    authority,
    runtime,
    seeds: staticRoster ? [] : roster.nodes,
    sink: settings.audit,
    heartbeats,
    staticRoster,
    traceUrl: settings.traceUrl,
    principalsDigest: () => authenticator.digest,
    certificateExpiry: () => Math.min(credentials.current.expiry, tls?.current.expiry ?? Number.POSITIVE_INFINITY),
    shares: () => calls.report(),
  });

  watchAuthority(runtime, { authority, authenticator, calls, credentials: settings.credentials });
  const recorder = new Recorder(runtime, audit.report);
  const gate = new Gate({
    world: runtime,
    authenticator,
    recorder,
    calls,
    lineage: () => authority.known(),
  });
  const services = [MembershipService, OwnershipService, AuditService, TokenService];
  const handler = connectNodeAdapter({
    routes(router) {
      gate.serve(router, MembershipService, membership);
      gate.serve(router, OwnershipService, createOwnershipHandlers(authority, heartbeats));
      gate.serve(router, AuditService, { ...audit.handlers, followRecords });
      gate.serve(router, TokenService, createTokenHandlers(authority, authenticator));
      addStandardServices(router, services, runtime.vitals.problem);
    },
    contextValues: ({ socket }) => createContextValues().set(connectionKey, connections.find(socket)),
    fallback: withProbes(runtime.vitals.problem, serveConsole(settings.consoleDirectory)),
  });
  const intake = new Intake({ clock, connections, recorder, services });
  const front = guardHandler(withCors(settings.corsOrigins, intake.around(guardHandler(handler))));
  const listener = await servePublic({ ...settings, tls }, connections, front, (server) => intake.divert(server, gate));

  return {
    address: listener.address,
    async stop() {
      const closed = listener.close(drainMs);
      await calls.drain(clock.now() + drainMs);
      await Promise.all([Promise.race([closed, sleep(clock, lingerMs)]), audit.close()]);
      for (const part of [authority, sinkLink, authenticator, tls]) part?.close();
    },
  };
}

function watchPublicCertificate({ cert, key }: { cert: string; key: string }, runtime: Runtime): Reloading<KeyPair> {
  const pair = new Reloading("public certificate", [cert, key], () => loadKeyPair(cert, key), runtime.log);
  const remedy = {
    advice: "get a new one from its issuer, and save it over --tls-cert and --tls-key",
    command: `openssl x509 -noout -issuer -enddate -in ${shellWord(cert)}`,
  };
  watchCertificate(runtime, { role: "public", pair, remedy: () => remedy, path: cert });
  return pair;
}
