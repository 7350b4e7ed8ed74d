import type { AuthoritySettings, OidcSettings } from "@quorate/authority";
import { isScope, scopes } from "@quorate/authority/principal";
import { parseAddress } from "@quorate/policy";
import type { RuntimeOptions } from "@quorate/runtime";
import { type Command, InvalidArgumentError } from "commander";
import { readCaFile } from "../shared/client.ts";
import { argument, defaultUrl, parseList, serviceOption, UsageError } from "../shared/index.ts";
import { telemetryOptions } from "../shared/service-options.ts";

interface Flags extends Pick<RuntimeOptions, "credentials" | "logLevel" | "metricsListen"> {
  listen: string;
  nodes?: string[];
  audit?: string;
  staticRoster?: string;
  tlsCert?: string;
  tlsKey?: string;
  insecurePlaintext?: boolean;
  corsOrigin?: string[];
  traceUrl?: string;
  oidcIssuer?: string;
  oidcAudience?: string;
  oidcNameClaim?: string;
  oidcScopeClaim?: string;
  oidcGrant?: OidcSettings["grants"];
  oidcSubjectGrant?: OidcSettings["grants"];
  oidcCaFile?: string;
}

const parseNodes = argument((text) => parseList(text).map((address) => parseAddress(address)));

export function addServeAuthorityCommand(serve: Command): void {
  const command = serve.command("authority").description("run the public API").action(run);
  for (const option of [
    serviceOption("--listen <host:port>", "where to accept calls; port 0 takes a free one").default(
      new URL(defaultUrl).host,
    ),
    serviceOption("--credentials <directory>", "DIR/authority, from `quorate init DIR`").makeOptionMandatory(),
    serviceOption("--nodes <host:port,...>", "the nodes to start from").argParser(parseNodes),
    serviceOption("--audit <host:port>", "the audit sink").argParser(argument(parseAddress)),
    serviceOption("--static-roster <file>", "serve this peers file, with no nodes").conflicts("nodes"),
    serviceOption("--tls-cert <file>", "serve TLS with this certificate; reloaded when it changes"),
    serviceOption("--tls-key <file>", "the certificate's key"),
    serviceOption("--insecure-plaintext", "listen beyond loopback without TLS").conflicts("tlsCert"),
    serviceOption("--cors-origin <origin,...>", "let pages from here, or * for any, call the API").argParser(
      parseOrigins,
    ),
    serviceOption("--trace-url <url>", "link to traces, with {traceId} where the ID goes").argParser(parseTraceUrl),
    serviceOption("--oidc-issuer <url>", "also accept this issuer's tokens").argParser(parseIssuer),
    serviceOption("--oidc-audience <audience>", "the audience that those tokens must name"),
    serviceOption("--oidc-name-claim <claim>", "the claim that names the actor (default: sub)"),
    serviceOption("--oidc-scope-claim <claim>", "the claim that gives scopes (default: scope)"),
    serviceOption("--oidc-grant <value=scope,...>", "which value of that claim gives which scope").argParser(
      parseGrants,
    ),
    serviceOption("--oidc-subject-grant <subject=scope,...>", "which `sub` has which scope").argParser(parseGrants),
    serviceOption("--oidc-ca-file <file>", "the CA that signed the issuer's certificate"),
    ...telemetryOptions(),
  ]) {
    command.addOption(option);
  }
}

async function run(flags: Flags): Promise<void> {
  const settings: AuthoritySettings = {
    listen: flags.listen,
    credentials: flags.credentials,
    roster: rosterOf(flags),
    audit: flags.audit,
    tls: tlsOf(flags),
    insecurePlaintext: flags.insecurePlaintext ?? false,
    corsOrigins: flags.corsOrigin ?? [],
    oidc: oidcOf(flags),
    traceUrl: flags.traceUrl ?? "",
    consoleDirectory: new URL("./console/", import.meta.url),
  };
  const { serveAuthority } = await import("@quorate/authority");
  const { runService } = await import("@quorate/runtime");
  await runService({ ...flags, role: "authority" }, (runtime) => serveAuthority(settings, runtime));
}

function rosterOf({ nodes, staticRoster }: Flags): AuthoritySettings["roster"] {
  if (staticRoster) return { file: staticRoster };
  if (nodes?.length) return { nodes: [...new Set(nodes)] };
  throw new UsageError("give --nodes HOST:PORT,... or --static-roster FILE");
}

function tlsOf({ tlsCert: cert, tlsKey: key }: Flags): AuthoritySettings["tls"] {
  if (cert && key) return { cert, key };
  if (cert === undefined && key === undefined) return undefined;
  throw new UsageError("TLS needs both --tls-cert and --tls-key");
}

function oidcOf(flags: Flags): OidcSettings | undefined {
  const { oidcIssuer: issuer, oidcAudience: audience, oidcNameClaim, oidcScopeClaim, oidcGrant, oidcCaFile } = flags;
  if (!Object.keys(flags).some((flag) => flag.startsWith("oidc"))) return undefined;
  if (!issuer || !audience) throw new UsageError("OIDC needs both --oidc-issuer and --oidc-audience");
  if (oidcCaFile && !/^https:/i.test(issuer)) throw new UsageError("--oidc-ca-file needs an https issuer");
  return {
    issuer,
    audience,
    nameClaim: oidcNameClaim ?? "sub",
    scopeClaim: oidcScopeClaim ?? "scope",
    grants: oidcGrant ?? [],
    subjectGrants: flags.oidcSubjectGrant ?? [],
    ca: oidcCaFile && readCaFile(oidcCaFile),
  };
}

function webUrl(text: string): URL | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

function parseOrigins(text: string, previous: string[] = []): string[] {
  const origins = parseList(text).map((origin) => {
    if (origin === "*") return origin;
    const url = webUrl(origin);
    if (url?.pathname === "/" && !origin.includes("*")) return url.origin;
    throw new InvalidArgumentError(
      "Give an origin with no path or wildcard, such as https://ops.example.com, or * alone.",
    );
  });
  return [...previous, ...origins];
}

function parseTraceUrl(text: string): string {
  if (webUrl(text) && text.includes("{traceId}")) return text;
  throw new InvalidArgumentError("Give a URL with {traceId} in it, such as http://127.0.0.1:16686/trace/{traceId}.");
}

function parseIssuer(text: string): string {
  const url = webUrl(text);
  if (url && (url.protocol === "https:" || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname))) return text;
  throw new InvalidArgumentError("Give the issuer's https URL, exactly as its tokens spell it in `iss`.");
}

function parseGrants(text: string, previous: OidcSettings["grants"] = []): OidcSettings["grants"] {
  const grants = parseList(text).map((grant) => {
    const [, value, scope = ""] = /^(.+)=([^=]+)$/.exec(grant) ?? [];
    if (value && isScope(scope)) return { value, scope };
    throw new InvalidArgumentError(`Give VALUE=SCOPE. The scopes are ${scopes.join(", ")}.`);
  });
  return [...previous, ...grants];
}
