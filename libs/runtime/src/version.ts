import { newestClusterVersion } from "@quorate/state/versions";
import manifest from "../../../package.json" with { type: "json" };

export const softwareVersion: string = manifest.version;

export interface Versions {
  readonly softwareVersion: string;
  readonly maxClusterVersion: number;
}

/** Every call between services says what its caller runs. */
export function setVersions(headers: Headers): void {
  headers.set("quorate-software-version", softwareVersion);
  headers.set("quorate-max-cluster-version", String(newestClusterVersion));
}

/** Quorate 0.1 sends neither header. */
export function readVersions(headers: Pick<Headers, "get">): Versions {
  return {
    softwareVersion: headers.get("quorate-software-version") ?? "",
    maxClusterVersion: Number(headers.get("quorate-max-cluster-version")) >>> 0 || 1,
  };
}
