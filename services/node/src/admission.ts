import { create } from "@bufbuild/protobuf";
import { Code, ConnectError, type HandlerContext } from "@connectrpc/connect";
import { RefusalSchema } from "@quorate/api/v1/errors";
import { ConnectedServiceSchema } from "@quorate/api/v1/roster";
import { type Remote, readVersions, remoteOf } from "@quorate/runtime";
import { refuse } from "@quorate/state";
import type { Admission, Node } from "./logic/ports.ts";

const admissions = new WeakMap<Remote, Admission>();

/** The caller counts as connected from its first call until its connection closes. */
export function admissionOf(node: Pick<Node, "admit">, context: HandlerContext): Admission {
  const remote = remoteOf(context);
  const known = admissions.get(remote);
  if (known) return known;
  const { role, host, closed } = remote;
  const admission = node.admit(create(ConnectedServiceSchema, { role, host, ...readVersions(context.requestHeader) }));
  admissions.set(remote, admission);
  void closed.then(admission.close);
  return admission;
}

export function checkAdmission(admission: Admission): void {
  const message = admission.refusal();
  if (message === undefined) return;
  const details = [{ desc: RefusalSchema, value: refuse("UPGRADE_NEEDED", message) }];
  throw new ConnectError(message, Code.FailedPrecondition, undefined, details);
}
