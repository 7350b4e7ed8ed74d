import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** Writes a self-signed api.crt and its api.key. `names` is as openssl takes them: `DNS:a,IP:127.0.0.1`. */
export function publicCertificate(dir: string, names: string) {
  const [cert, key] = [join(dir, "api.crt"), join(dir, "api.key")];
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key];
  const subject = ["-subj", "/CN=api", "-addext", `subjectAltName=${names}`];
  execFileSync("openssl", ["req", "-x509", "-days", "90", ...newKey, ...subject, "-out", cert], { stdio: "pipe" });
  return { cert, key };
}
