import type { ConnectedService } from "@quorate/api/v1/roster";
import { describeService } from "@quorate/policy";
import { describeOutdated } from "@quorate/state";
import type { Admission } from "./ports.ts";
import type { Replica } from "./replica.ts";

/** A service that is turned away calls again within this time, if it still runs. */
const redialMs = 3000;

/** The authorities and sinks that call this node. One that cannot follow the cluster's version is turned away. */
export class ConnectedServices {
  readonly #replica: Replica;
  readonly #open = new Set<{ readonly service: ConnectedService }>();
  readonly #turnedAway = new Map<string, { readonly service: ConnectedService; readonly at: number }>();

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  admit(service: ConnectedService): Admission {
    const connection = { service };
    this.#open.add(connection);
    return {
      refusal: () => {
        if (service.maxClusterVersion >= this.#replica.clusterVersion) return undefined;
        this.#open.delete(connection);
        return this.#turnAway(service);
      },
      close: () => this.#open.delete(connection),
    };
  }

  list(): ConnectedService[] {
    this.#forgetGone();
    const order = ({ role, host, softwareVersion }: ConnectedService): string => `${role} ${host} ${softwareVersion}`;
    const all = [...this.#open, ...this.#turnedAway.values()].map(({ service }) => service);
    return all.sort((a, b) => (order(a) < order(b) ? -1 : 1));
  }

  #turnAway(service: ConnectedService): string {
    const { clusterVersion, ports } = this.#replica;
    const who = describeService(service);
    const message = describeOutdated(who, service.maxClusterVersion, clusterVersion);
    this.#forgetGone();
    if (!this.#turnedAway.has(who)) ports.log.warn({}, `turned away: ${message}`);
    this.#turnedAway.set(who, { service, at: this.#replica.now() });
    return message;
  }

  #forgetGone(): void {
    for (const [who, { at }] of this.#turnedAway) if (this.#replica.now() - at > redialMs) this.#turnedAway.delete(who);
  }
}
