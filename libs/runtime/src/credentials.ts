import { createPrivateKey, X509Certificate } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createSecureContext, type SecureContext } from "node:tls";
import { readTextFile } from "./files.ts";
import { causeOf, OperatorError } from "./operator-error.ts";
import type { Logger } from "./ports.ts";
import { Reloading } from "./reloading.ts";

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
}

export interface Credentials extends KeyPair {
  readonly role: Role;
  /** Every CA that is trusted. `expiry` covers them too. */
  readonly ca: string;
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
  const issued = (each: X509Certificate): boolean => trusted.some((issuer) => each.verify(issuer.publicKey));
  if (!readCertificates(certPath).some(issued)) {
    throw new OperatorError(`${certPath} was not issued by a CA in ${credentialFiles.ca}: copy both from one DIR`);
  }
  const ca = trusted.join("");
  const context = createSecureContext({ key, cert, ca });
  return { role, key, cert, ca, context, expiry: Math.min(expiry, ...trusted.map(expiryOf)) };
}

export function watchCredentials(directory: string, role: Role, log: Logger): Reloading<Credentials> {
  const paths = Object.values(credentialFiles).map((name) => join(directory, name));
  return new Reloading("credentials", paths, () => loadCredentials(directory, role), log);
}

export function loadKeyPair(certPath: string, keyPath: string): KeyPair {
  const chain = readCertificates(certPath);
  const pair = { key: readTextFile(keyPath), cert: chain.join(""), expiry: expiryOf(chain[0]) };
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
