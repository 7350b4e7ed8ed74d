import { post } from "../testing/access.ts";

export const reader = ["ownership:read"];
export const worker = ["ownership:read", "ownership:write"];

/** Creates a token in the cluster as admin, and gives its secret. */
export async function issue(cluster, name, scopes, limits = {}) {
  return (await cluster.client.tokens.createToken({ name, scopes, ...limits })).token;
}

/** The actor that an authority takes a token for, or else the refusal's reason or the denial's code. */
export async function verdict(url, token) {
  const { json } = await post(url, "MembershipService/GetCaller", token);
  return json.name ?? json.details?.[0].debug.reason.replace("REASON_", "") ?? json.code;
}

export function verdicts({ urls }, token) {
  return Promise.all(urls.map((url) => verdict(url, token)));
}
