import { createClient } from "@quorate/client";
import { onTestFinished } from "vitest";
import { loggedAddress } from "../testing/access.ts";

/** The smallest cluster, with an authority whose metrics can be read. */
export const oneNode = { nodes: 1, audit: false, authorityArgs: ["--metrics-listen", "127.0.0.1:0"] };

/** An SDK client that lives as long as the test, and the events that it has reported. */
export function sdk(cluster, options = {}) {
  const events = [];
  const onEvent = (event) => events.push(event);
  const client = createClient({ urls: cluster.urls, token: cluster.token, onEvent, ...options });
  onTestFinished(() => client.close());
  return { ...client, events };
}

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** How many calls of a method have ended with each code. */
export async function codesOf(authority, method) {
  const page = await (await fetch(`http://${loggedAddress(authority, "serving metrics")}/metrics`)).text();
  const lines = page.matchAll(new RegExp(`^quorate_requests_total{method="${method}",code="(\\w+)"} (\\d+)`, "gm"));
  return Object.fromEntries([...lines].map(([, code, count]) => [code, Number(count)]));
}

/** How much of a share is in use, by status. */
export async function used(cluster, name) {
  return Number((await cluster.status()).shares.find((share) => share.name === name)?.used);
}
