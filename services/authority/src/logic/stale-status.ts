import { create } from "@bufbuild/protobuf";
import { type Progress, ProgressSchema, type View, ViewSchema } from "@quorate/api/internal/v1/control";
import type { Member } from "@quorate/api/storage/v1/log";
import type { GetStatusResponse } from "@quorate/api/v1/membership";
import { Health } from "@quorate/api/v1/roster";
import { isHealthy, spareVoters, statusOf } from "@quorate/policy";
import { maxVersionOf, votersOf } from "@quorate/state";
import type { Cluster } from "./cluster.ts";
import type { NodeAnswer } from "./poll-nodes.ts";

/** The newest roster that any node has shown, with health as this authority sees it. */
export function staleView(cluster: Cluster, answers: readonly NodeAnswer[]): View {
  const ours = answers.filter(({ notice }) => cluster.owns(notice));
  const [best] = ours.map(({ view }) => view).sort((a, b) => Number(b.commitIndex - a.commitIndex));
  const leader = ours.find(({ notice }) => notice.leading && notice.term === best?.term)?.view.leader ?? "";
  return {
    ...(best ?? create(ViewSchema)),
    clusterId: cluster.id,
    generation: cluster.generation,
    roster: cluster.roster,
    leader,
    progress: cluster.roster.members.map((member) => progressOf(member, answers, best)),
  };
}

export function staleStatus(view: View, answers: readonly NodeAnswer[]): GetStatusResponse {
  const status = statusOf(view);
  const { transition, roster } = view;
  const sets = transition ? [transition.oldVoters, transition.newVoters] : [roster ? votersOf(roster) : []];
  const short = sets.find((voters) => spareVoters(voters, (name) => isHealthy(view, name)) < 0);
  const waiting = answers.flatMap(({ notice: { profile } }) =>
    profile?.identity?.recovery ? [`${profile.identity.name}: ${profile.problem}`] : [],
  );
  const answering = short?.filter((name) => isHealthy(view, name)).length;
  const cause = short
    ? `the quorum is lost: ${answering} of ${short.length} voters answer. Bring the others back; if they are gone for good, follow the runbook in docs/recovery.md`
    : "no leader confirmed this status: an election is under way, or the voters cannot reach each other";
  return { ...status, stale: true, quorumLost: short !== undefined, warnings: [cause, ...waiting, ...status.warnings] };
}

function progressOf({ name, disk }: Member, answers: readonly NodeAnswer[], best: View | undefined): Progress {
  const named = answers.filter(({ notice }) => notice.profile?.identity?.name === name);
  const answer = named.find(({ notice }) => notice.profile?.identity?.disk === disk) ?? named[0];
  const keys = best?.progress.find((progress) => progress.name === name)?.keys;
  const profile = answer?.notice.profile;
  // A node that does not lead gives a problem only for a member that calls out and cannot be called.
  const complaint = answers
    .flatMap(({ notice, view }) => (notice.leading ? [] : view.progress))
    .find((progress) => progress.name === name && progress.problem)?.problem;
  if (!answer || !profile || complaint) {
    const problem = complaint ?? "it does not answer this authority";
    return create(ProgressSchema, { name, keys, health: Health.UNREACHABLE, problem });
  }
  const { softwareVersion, certificateExpiryMs, identity } = profile;
  const facts = { name, keys, softwareVersion, certificateExpiryMs, maxClusterVersion: maxVersionOf(profile) };
  if (identity?.recovery)
    return create(ProgressSchema, { ...facts, health: Health.RECOVERING, problem: profile.problem });
  if (identity?.supersededBy || identity?.retired) {
    return create(ProgressSchema, { ...facts, health: Health.WRONG_IDENTITY, problem: profile.problem });
  }
  if (identity?.divergedAt)
    return create(ProgressSchema, { ...facts, health: Health.DIVERGED, problem: profile.problem });
  if (disk !== "" && identity?.disk !== disk) {
    return create(ProgressSchema, {
      ...facts,
      health: Health.DISK_LOST,
      problem: "its disk is empty, or has lost data",
    });
  }
  const lag = best && best.commitIndex > answer.view.commitIndex ? best.commitIndex - answer.view.commitIndex : 0n;
  return create(ProgressSchema, { ...facts, health: Health.HEALTHY, lag });
}
