import { create } from "@bufbuild/protobuf";
import { type ClaimLeaseRequest, CommandSchema, type Result } from "@quorate/api/v1/ownership";
import { Conditions } from "@quorate/runtime/conditions";
import { ConnectionAttendance } from "./attendance.ts";
import type { Caller, Refusable } from "./authority.ts";
import type { Cluster } from "./cluster.ts";
import type { Writes } from "./writes.ts";

/** The part of a wait that is kept back for confirming a grant. */
const confirmingMs = 500;

/** A unary claim. It waits for its turn, and confirms the grant for a caller that is still there. */
export async function claim(
  cluster: Cluster,
  writes: Writes,
  request: ClaimLeaseRequest,
  caller: Caller,
): Promise<Refusable<Result>> {
  const command = create(CommandSchema, { kind: { case: "claim", value: { ...request, awaitNews: false } } });
  const waitUntil = caller.deadline - Math.min(confirmingMs, (caller.deadline - cluster.now()) / 4);
  const changes = new Conditions(cluster.ports.clock);
  const gone = (): boolean => caller.signal?.aborted === true;
  let called = false;
  const attendance = new ConnectionAttendance(cluster, writes, caller, ({ waiting, granted, lost }) => {
    called ||= waiting === 0 || granted.includes(request.claim) || lost.includes(request.claim);
    changes.check();
  });
  caller.signal?.addEventListener("abort", () => changes.check());
  try {
    for (;;) {
      called = false;
      const answer = await writes.one(command, caller);
      if (answer.refusal || answer.value.lease) return answer;
      attendance.saw([answer.value]);
      if (!(await changes.until(() => called || gone(), waitUntil)) || gone()) return answer;
    }
  } finally {
    if (gone()) attendance.leave();
    attendance.stop();
  }
}
