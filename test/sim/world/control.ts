import { create } from "@bufbuild/protobuf";
import type { Call, ControlRequest, ControlResponse } from "@quorate/api/internal/v1/control";
import { ConnectedServiceSchema } from "@quorate/api/v1/roster";
import type { NodeStreamEvents } from "@quorate/authority/logic";
import type { Node } from "@quorate/node/logic";
import type { Build } from "../builds/build.ts";

const request = "quorate.internal.v1.ControlRequest";
const response = "quorate.internal.v1.ControlResponse";

export function encodeCall(build: Build, call: Call): Uint8Array {
  return build.encode({ $typeName: request, calls: [call] } as ControlRequest);
}

export function deliverResponse(build: Build, bytes: Uint8Array, events: NodeStreamEvents): void {
  const { notice, answers } = build.decode<ControlResponse>(response, bytes);
  if (notice) events.notice(notice);
  for (const answer of answers) events.answer(answer);
}

/** The authority at the other end of a stream. */
export interface Client {
  readonly place: string;
  readonly build: Build;
  send(bytes: Uint8Array): void;
  turnAway(): void;
}

export interface ServedControl {
  receive(bytes: Uint8Array): void;
  close(): void;
}

/** A node's end of a control stream. Like the real one, it asks before each message whether it may send it. */
export function serveControl(node: Node, build: Build, client: Client): ServedControl {
  const service = { role: "authority", host: client.place, maxClusterVersion: client.build.version };
  const admission = node.admit(create(ConnectedServiceSchema, service));
  let turnedAway = false;
  const respond = (fields: Partial<ControlResponse>) => {
    if (turnedAway) return;
    turnedAway = admission.refusal() !== undefined;
    if (turnedAway) client.turnAway();
    else client.send(build.encode({ $typeName: response, answers: [], ...fields } as ControlResponse));
  };
  const unsubscribe = node.subscribe((notice) => respond({ notice }));
  return {
    receive(bytes) {
      for (const call of turnedAway ? [] : build.decode<ControlRequest>(request, bytes).calls) {
        node.call(call).then((answer) => respond({ answers: [answer] }));
      }
    },
    close() {
      unsubscribe();
      admission.close();
    },
  };
}
