import { create } from "@bufbuild/protobuf";
import { type Member, OriginSchema } from "@quorate/api/storage/v1/log";
import type { Share } from "@quorate/api/v1/roster";
import { fingerprintOf, parseCommand, publishedEndpoint } from "@quorate/policy";
import { isRefusal } from "@quorate/state";
import { acquire } from "./acquire.ts";
import { getAssignment } from "./assignment.ts";
import { ConnectionAttendance } from "./attendance.ts";
import type { Authority } from "./authority.ts";
import { bootstrap } from "./bootstrap.ts";
import { ChangeRun } from "./change-run.ts";
import { claim } from "./claim.ts";
import { Cluster } from "./cluster.ts";
import { observeLease } from "./feed/observe-lease.ts";
import { Watches } from "./feed/watches.ts";
import { createLists, listTokens } from "./lists.ts";
import type { AuthorityPorts } from "./ports.ts";
import { read } from "./reads.ts";
import { examineSeeds } from "./seeds.ts";
import { observe, readStatus, watchStatus } from "./status.ts";
import { TokenCopy } from "./token-copy.ts";
import { Writes } from "./writes.ts";

export function createAuthority(nodes: readonly string[], ports: AuthorityPorts): Authority {
  const cluster = new Cluster(nodes, ports);
  const writes = new Writes(cluster);
  const ownShares = (): Share[] => [cluster.queue.share.report(), cluster.waits.report()];
  const watches = new Watches(cluster);
  const tokens = new TokenCopy(cluster);
  const endpointOf = (member: Member): string => {
    const answering = cluster.links.get(member.address)?.notice?.profile?.identity;
    return publishedEndpoint(cluster.roster, member, answering?.disk === member.disk);
  };
  return {
    async change(typed, caller) {
      const command = parseCommand(typed);
      if (isRefusal(command)) return { refusal: command };
      // With no key from the caller, the authority's own retries still need one.
      const idempotencyKey = command.request.idempotencyKey || ports.random.id();
      const origin = create(OriginSchema, { actor: caller.actor, idempotencyKey, fingerprint: fingerprintOf(command) });
      if (command.kind === "bootstrap") return bootstrap(cluster, command.request, origin, caller);
      const answer = await new ChangeRun(cluster, command, origin, caller).run();
      // Whoever revokes a token and tries it straight away, at this authority, finds it gone.
      if (command.kind === "revoke-token" && answer.value?.receipt) await tokens.confirm(caller.deadline);
      return answer;
    },
    async status(caller) {
      const { value, refusal } = await readStatus(cluster, caller);
      return refusal ? { refusal } : { value: { ...value.status, shares: [...value.status.shares, ...ownShares()] } };
    },
    watchStatus: (afterVersion, caller) => watchStatus(cluster, afterVersion, caller),
    view: (caller) => observe(cluster, caller),
    listTokens: (caller) => listTokens(cluster, caller),
    tokens,
    write(command, caller) {
      const { kind } = command;
      if (kind.case === "acquire") return acquire(cluster, writes, kind.value, caller);
      return kind.case === "claim" ? claim(cluster, writes, kind.value, caller) : writes.one(command, caller);
    },
    writeBatch: (batch, caller) => writes.many(batch, caller),
    attend: (caller, tell) => new ConnectionAttendance(cluster, writes, caller, tell),
    read: (queries, stale, caller) => read(cluster, queries, stale, caller),
    ...createLists(cluster),
    getAssignment: (request, caller) => getAssignment(cluster, request, caller),
    watch: (request, caller) => watches.open(request, caller),
    observeLease: (request, caller) => observeLease(cluster, watches, request, caller),
    condition: () => ({
      nodesAnswering: [...cluster.links.values()].filter(({ notice }) => notice).length,
      findings: examineSeeds(cluster),
      shares: ownShares(),
    }),
    known: () => ({
      clusterId: cluster.id,
      generation: cluster.generation,
      clusterVersion: cluster.version,
      leaderAddress: cluster.leader?.address,
      controlEndpoints: cluster.roster.members.map(endpointOf).filter(Boolean),
    }),
    close: () => cluster.close(),
  };
}
