import "reflect-metadata";
import { createPrivateKey, createPublicKey, generateKeyPairSync, randomBytes } from "node:crypto";
import * as x509 from "@peculiar/x509";
import { type Role, roleName } from "./credentials.ts";

/** A private key and its certificate, in PEM. */
export interface Issued {
  readonly key: string;
  readonly cert: string;
}

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const dayMs = 24 * 60 * 60 * 1000;
const caDays = 3650;

const caExtensions = [
  new x509.BasicConstraintsExtension(true, undefined, true),
  new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
];

export async function createCa(): Promise<Issued> {
  const key = createKey();
  // Each CA has a name of its own, because verifiers look for an issuer by name.
  const name = `CN=Quorate CA ${randomBytes(6).toString("hex")}`;
  return { key, cert: await sign({ name, key }, { name, key }, caDays, caExtensions) };
}

/** A certificate for `ca` from `previous`, by which a service that trusts only `previous` accepts what `ca` issues. */
export function crossSign(ca: Issued, previous: Issued): Promise<string> {
  return sign(partyOf(ca), partyOf(previous), caDays, caExtensions);
}

export async function issue(ca: Issued, role: Role, days: number): Promise<Issued> {
  const key = createKey();
  const cert = await sign({ name: `CN=${roleName(role)}`, key }, partyOf(ca), days, [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth, x509.ExtendedKeyUsage.clientAuth]),
    new x509.SubjectAlternativeNameExtension([{ type: "dns", value: roleName(role) }]),
  ]);
  return { key, cert };
}

interface Party {
  readonly name: string;
  readonly key: string;
}

function partyOf({ key, cert }: Issued): Party {
  return { name: new x509.X509Certificate(cert).subject, key };
}

function createKey(): string {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: algorithm.namedCurve });
  return privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

function publicKeyOf({ key }: Party): x509.PublicKey {
  return new x509.PublicKey(createPublicKey(key).export({ type: "spki", format: "pem" }).toString());
}

async function sign(subject: Party, issuer: Party, days: number, extensions: x509.Extension[]): Promise<string> {
  const issuerKey = new Uint8Array(createPrivateKey(issuer.key).export({ type: "pkcs8", format: "der" }));
  const certificate = await x509.X509CertificateGenerator.create({
    subject: subject.name,
    issuer: issuer.name,
    // Backdated, so that a host whose clock is behind accepts it at once.
    notBefore: new Date(Date.now() - dayMs),
    notAfter: new Date(Date.now() + days * dayMs),
    publicKey: publicKeyOf(subject),
    signingKey: await crypto.subtle.importKey("pkcs8", issuerKey, algorithm, false, ["sign"]),
    signingAlgorithm: algorithm,
    extensions: [
      ...extensions,
      await x509.SubjectKeyIdentifierExtension.create(publicKeyOf(subject)),
      await x509.AuthorityKeyIdentifierExtension.create(publicKeyOf(issuer)),
    ],
  });
  return `${certificate.toString("pem")}\n`;
}
