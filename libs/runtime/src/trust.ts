import type { X509Certificate } from "node:crypto";

const usages = { server: "1.3.6.1.5.5.7.3.1", client: "1.3.6.1.5.5.7.3.2" };

/** Why no service would accept this chain, given the CAs that it trusts. TLS itself tells neither end the cause. */
export function whyUnusable(
  needed: readonly (keyof typeof usages)[],
  chain: readonly [X509Certificate, ...X509Certificate[]],
  trusted: readonly X509Certificate[],
): string | undefined {
  // A certificate that lists no usage has them all.
  const lacking = needed.find((usage) => chain[0].keyUsage && !chain[0].keyUsage.includes(usages[usage]));
  if (lacking) return `lacks ${lacking} usage: issue it with the extended key usages serverAuth and clientAuth`;

  const issuersOf = (certificate: X509Certificate): X509Certificate[] =>
    [...trusted, ...chain].filter((each) => certificate.issuer === each.subject && certificate.verify(each.publicKey));
  // A set visits what is added while it is walked.
  const above = new Set([chain[0]]);
  for (const certificate of above) for (const issuer of issuersOf(certificate)) above.add(issuer);
  const anchors = trusted.filter((each) => above.has(each));
  if (anchors.length === 0) return "was not issued by a CA in ca.crt: copy both from one DIR, with any intermediates";
  if (anchors.some(({ subject, issuer }) => subject === issuer)) return undefined;
  const root = anchors.at(-1)?.issuer.replaceAll("\n", ", ");
  return `leads only to an intermediate CA in ca.crt: add the root certificate above it, ${JSON.stringify(root)}`;
}
