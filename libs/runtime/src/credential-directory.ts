import { X509Certificate } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Issued } from "./certificates.ts";
import {
  credentialFiles,
  expiryOf,
  isKeyOf,
  loadCredentials,
  type Role,
  readCertificates,
  roles,
} from "./credentials.ts";
import { readTextFile, replaceFile } from "./files.ts";
import { causeOf, OperatorError } from "./operator-error.ts";

export const defaultCertificateDays = 365;

export interface Renewal {
  /** `new` starts a rotation, and `retire` finishes it by trusting only the current CA. */
  readonly ca: "same" | "new" | "retire";
  readonly days: number;
}

/** Everything in DIR/ca/ca.pem. It is one file, so that no crash can leave a key without its certificate. */
interface Ca extends Issued {
  /** Lead from the current CA back to each earlier one that is still trusted. */
  readonly bridges: readonly string[];
  readonly earlier: readonly string[];
}

/** Makes whatever is missing of the CA and the roles' directories, and returns the directories that it wrote. */
export async function createCredentials(directory: string, days = defaultCertificateDays): Promise<string[]> {
  const has = (role: Role, name: string): boolean => existsSync(join(directory, role, name));
  const issued = roles.filter((role) => has(role, credentialFiles.cert));
  const missing = roles.filter((role) => !issued.includes(role));
  for (const role of issued) loadCredentials(join(directory, role), role);
  // The CA's key may be kept elsewhere once every role has its certificate.
  if (missing.length === 0) return [];

  const written: string[] = [];
  if (!existsSync(caPath(directory))) {
    if (issued.length > 0) {
      throw new OperatorError(
        `cannot make ${join(directory, missing[0] ?? "")}: ${caPath(directory)} is missing, and a new CA would not match ${join(directory, issued[0] ?? "")}; put it back, or use an empty directory`,
      );
    }
    const { createCa } = await import("./certificates.ts");
    writeCa(directory, { ...(await createCa()), bridges: [], earlier: [] });
    written.push(join(directory, "ca"));
  }
  const ca = readCa(directory);
  const stranger = issued.find((role) => !loadCredentials(join(directory, role)).ca.includes(ca.cert));
  if (stranger) {
    throw new OperatorError(
      `${join(directory, stranger)} does not trust the CA in ${caPath(directory)}: run "quorate cert renew" to issue every role again`,
    );
  }
  for (const role of missing) written.push(await writeRole(directory, role, ca, days));
  return written;
}

/** Gives every role a new key and certificate. Resolves to the number of earlier CAs that are still trusted. */
export async function renewCredentials(directory: string, renewal: Renewal): Promise<number> {
  let ca = readCa(directory);
  if (renewal.ca === "new") {
    const { createCa, crossSign } = await import("./certificates.ts");
    const next = await createCa();
    ca = { ...next, bridges: [await crossSign(next, ca), ...ca.bridges], earlier: [ca.cert, ...ca.earlier] };
  } else if (renewal.ca === "retire") {
    ca = { ...ca, bridges: [], earlier: [] };
  }
  if (expiryOf(new X509Certificate(ca.cert)) < Date.now()) {
    throw new OperatorError(`the CA in ${caPath(directory)} has expired: renew with --new-ca`);
  }
  writeCa(directory, ca);
  for (const role of roles) await writeRole(directory, role, ca, renewal.days);
  return ca.earlier.length;
}

function caPath(directory: string): string {
  return join(directory, "ca", "ca.pem");
}

function readCa(directory: string): Ca {
  const path = caPath(directory);
  if (!existsSync(path)) throw new OperatorError(`${path} is missing: name the directory that "quorate init" wrote`);
  const [current, ...others] = readCertificates(path);
  const key = /-----BEGIN PRIVATE KEY-----[^-]+-----END PRIVATE KEY-----/.exec(readTextFile(path))?.[0] ?? "";
  if (!isKeyOf(current, key)) throw new OperatorError(`${path} does not hold the key of its first certificate`);
  return {
    key: `${key}\n`,
    cert: current.toString(),
    bridges: others.filter((each) => each.subject !== each.issuer).map(String),
    earlier: others.filter((each) => each.subject === each.issuer).map(String),
  };
}

function writeCa(directory: string, ca: Ca): void {
  makePrivateDirectory(join(directory, "ca"));
  replaceFile(caPath(directory), [ca.key, ca.cert, ...ca.bridges, ...ca.earlier].join(""), 0o600);
}

async function writeRole(directory: string, role: Role, ca: Ca, days: number): Promise<string> {
  const { issue } = await import("./certificates.ts");
  const { key, cert } = await issue(ca, role, days);
  const home = join(directory, role);
  makePrivateDirectory(home);
  // The certificate goes last: its presence is what says that the directory is complete.
  replaceFile(join(home, credentialFiles.ca), [ca.cert, ...ca.earlier].join(""), 0o644);
  replaceFile(join(home, credentialFiles.key), key, 0o600);
  replaceFile(join(home, credentialFiles.cert), [cert, ...ca.bridges].join(""), 0o644);
  return home;
}

function makePrivateDirectory(path: string): void {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new OperatorError(`cannot create ${path}: ${causeOf(error)}`);
  }
}
