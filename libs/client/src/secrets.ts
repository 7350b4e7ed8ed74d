import { createHash, randomBytes } from "node:crypto";

/** By this an authority tells a token of the cluster from any other, even when it cannot look the token up. */
export const clusterTokenPrefix = "qrc_";

/** The secret of a new token in the cluster, and the hash that the cluster keeps. */
export function drawSecret(): { secret: string; sha256: string } {
  const secret = clusterTokenPrefix + randomBytes(32).toString("base64url");
  return { secret, sha256: createHash("sha256").update(secret).digest("hex") };
}
