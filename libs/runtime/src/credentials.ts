import { createPrivateKey, X509Certificate } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createSecureContext, type SecureContext } from "node:tls";
import { readTextFile } from "./files.ts";
import { causeOf, OperatorError } from "./operator-error.ts";
import type { Logger } from "./ports.ts";
import { Reloading } from "./reloading.ts";
import { whyUnusable } from "./trust.ts";

export const roles = ["node", "authority", "audit"] as const;
export type Role = (typeof roles)[number];

/** What a role's directory holds. */
export const credentialFiles = { key: "tls.key", cert: "tls.crt", ca: "ca.crt" } as const;

export interface KeyPair {
  readonly key: string;
  /** The certificate, then any intermediates. */
  readonly cert: string;
  /** Milliseconds since 1970. */
  readonly expiry: number;
  /** No connection can be made after this. It is later than `expiry` if that is only of one trusted CA among several. */
  readonly validUntil: number;
}

export interface Credentials extends KeyPair {
  readonly role: Role;
  /** Every CA that is trusted. `expiry` covers them too. */
  readonly ca: string;
  readonly caExpiresFirst: boolean;
  readonly context: SecureContext;
}

/** The name in a role's certificate. It is never resolved, so a service can move without a new certificate. */
export function roleName(role: Role): string {
  return `${role}.quorate.internal`;
}

export function roleOf(certificate: X509Certificate): Role | undefined {
  return roles.find((role) => certificate.checkHost(roleName(role), { subject: "never", wildcards: false }));
}

/** Reads a role's directory. With `expected`, another role's directory is refused. */
export function loadCredentials(directory: string, expected?: Role): Credentials {
  const certPath = join(directory, credentialFiles.cert);
  if (!existsSync(certPath)) {
    throw new OperatorError(
      `no credentials in ${directory}: run "quorate init DIR" and pass --credentials DIR/${expected ?? "ROLE"}`,
    );
  }
  const { key, cert, expiry } = loadKeyPair(certPath, join(directory, credentialFiles.key));
  const role = roleOf(new X509Certificate(cert));
  if (role === undefined)
    throw new OperatorError(`${certPath} names no role: it needs a name like ${roleName("node")}`);
  if (role !== (expected ?? role)) {
    throw new OperatorError(`${directory} holds the ${role} role's credentials: pass --credentials DIR/${expected}`);
  }
  const trusted = readCertificates(join(directory, credentialFiles.ca));
  const chain = readCertificates(certPath);
  const fault = whyUnusable(role === "authority" ? ["client"] : ["server", "client"], chain, trusted);
  if (fault) throw new OperatorError(`${certPath} ${fault}`);
  const ca = trusted.join("");
  const context = createSecureContext({ key, cert, ca });
  const caExpiry = Math.min(...[...trusted, ...chain.slice(1)].map(expiryOf));
  const validUntil = Math.min(expiry, Math.max(...trusted.map(expiryOf)));
  return {
    role,
    key,
    cert,
    ca,
    context,
    validUntil,
    expiry: Math.min(expiry, caExpiry),
    caExpiresFirst: caExpiry < expiry,
  };
}

export function watchCredentials(directory: string, role: Role, log: Logger): Reloading<Credentials> {
  const paths = Object.values(credentialFiles).map((name) => join(directory, name));
  return new Reloading("credentials", paths, () => loadCredentials(directory, role), log);
}

export function loadKeyPair(certPath: string, keyPath: string): KeyPair {
  const chain = readCertificates(certPath);
  const expiry = expiryOf(chain[0]);
  const pair = { key: readTextFile(keyPath), cert: chain.join(""), expiry, validUntil: expiry };
  if (pair.expiry < Date.now()) throw new OperatorError(`${certPath} expired on ${chain[0].validTo}: renew it`);
  if (!isKeyOf(chain[0], pair.key)) throw new OperatorError(`${keyPath} is not the unencrypted PEM key of ${certPath}`);
  return pair;
}

export function readCertificates(path: string): [X509Certificate, ...X509Certificate[]] {
  const blocks = readTextFile(path).match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const [first, ...rest] = blocks.map((block) => {
    try {
      return new X509Certificate(block);
    } catch (error) {
      throw new OperatorError(`${path} holds a damaged certificate: ${causeOf(error)}`);
    }
  });
  if (first === undefined) throw new OperatorError(`${path} holds no PEM certificate`);
  return [first, ...rest];
}

export function expiryOf(certificate: X509Certificate): number {
  return Date.parse(certificate.validTo);
}

export function isKeyOf(certificate: X509Certificate, key: string): boolean {
  try {
    return certificate.checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}
