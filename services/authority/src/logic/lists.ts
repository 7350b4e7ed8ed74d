import type { Token } from "@quorate/api/v1/tokens";
import { checkName, checkSize, limits, refuse } from "@quorate/state";
import { refusalOf } from "./ask-leader.ts";
import type { Caller, Lists, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import { checkUpgraded } from "./confirm-version.ts";
import type { Question, Reply } from "./node-link.ts";
import { ask } from "./reads.ts";

interface Page {
  readonly prefix?: string;
  readonly pageToken?: string;
  readonly pageSize: number;
  readonly stale?: boolean;
}

export async function listTokens(cluster: Cluster, caller: Caller): Promise<Refusable<Token[]>> {
  const refusal = await checkUpgraded(cluster, "a token in the cluster", caller);
  if (refusal) return { refusal };
  const reply = await ask(cluster, { case: "tokens", value: "" }, { rows: limits.pageRows, stale: false }, caller);
  if (reply.case !== "tokens") return { refusal: refusalOf(reply) };
  return { value: reply.value.tokens.flatMap(({ token }) => token ?? []).sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

export function createLists(cluster: Cluster): Lists {
  /** `feature` names a call that needs cluster version 2. */
  async function askFor(question: Question, page: Page, caller: Caller, feature?: string): Promise<Reply> {
    const { prefix = "", pageToken = "", pageSize, stale = false } = page;
    const tooMany =
      pageSize > limits.pageRows ? refuse("LIMIT_EXCEEDED", `a page holds at most ${limits.pageRows} rows`) : undefined;
    const refusal =
      checkSize("prefix", prefix) ??
      checkSize("page token", pageToken) ??
      tooMany ??
      (feature ? await checkUpgraded(cluster, feature, caller) : undefined);
    if (refusal) return { case: "refusal", value: refusal };
    return ask(cluster, question, { rows: pageSize || limits.pageRows, stale }, caller);
  }

  return {
    async listKeys(request, caller) {
      const reply = await askFor({ case: "listKeys", value: request }, request, caller);
      return reply.case === "keys" ? { value: reply.value } : { refusal: refusalOf(reply) };
    },
    async listLeases(request, caller) {
      const reply = await askFor({ case: "listLeases", value: request }, request, caller);
      return reply.case === "leases" ? { value: reply.value } : { refusal: refusalOf(reply) };
    },
    async listPresences(request, caller) {
      const value = { $typeName: "quorate.internal.v1.ListPresences", request, prefix: caller.prefix ?? "" } as const;
      const reply = await askFor({ case: "listPresences", value }, request, caller, "ListPresences");
      return reply.case === "presences" ? { value: reply.value } : { refusal: refusalOf(reply) };
    },
    async listRecords(request, caller) {
      const reply = await askFor({ case: "listRecords", value: request }, request, caller, "ListRecords");
      return reply.case === "records" ? { value: reply.value } : { refusal: refusalOf(reply) };
    },
    async listGroups(request, caller) {
      const reply = await askFor({ case: "listGroups", value: request }, request, caller, "ListGroups");
      return reply.case === "groups" ? { value: reply.value } : { refusal: refusalOf(reply) };
    },
    async getGroup(request, caller) {
      const invalid = checkName("group name", request.group);
      if (invalid) return { refusal: invalid };
      const reply = await askFor({ case: "getGroup", value: request }, request, caller, "GetGroup");
      return reply.case === "group" ? { value: reply.value } : { refusal: refusalOf(reply) };
    },
  };
}
