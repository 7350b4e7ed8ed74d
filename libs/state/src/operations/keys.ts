import { EventKind, OwnershipService, type Result } from "@quorate/api/v1/ownership";
import { keyBytes } from "../footprint.ts";
import { dropKey, findHome, findKey, settleKey } from "../keys.ts";
import { inPlace } from "../plan.ts";
import { isRefusal, refuse } from "../refusal.ts";
import { keyResult } from "../results.ts";
import { checkName, checkRoom } from "../validation.ts";
import { definePlanned, defineQuery } from "./operation.ts";

const { method } = OwnershipService;

export const assignKey = definePlanned({
  method: method.assignKey,
  command: "assign",
  scope: "ownership:write",
  version: 1,
  fields: { key: 1, home: 1, idempotencyKey: 1 },
  names: ({ key }) => [key],
  check: ({ key, home }) => checkName("key", key) ?? checkName("home", home),
  plan({ state }, request) {
    const winner = state.keys.get(request.key);
    if (winner) return inPlace(() => keyResult(winner));
    const bytes = keyBytes(request.key);
    const home = checkRoom(state, 1, bytes) ?? findHome(state, request.home);
    if (typeof home !== "string") return home;
    const run = (): Result => ({
      ...keyResult(settleKey(state, EventKind.ASSIGNED, request.key, home)),
      created: true,
    });
    return { names: 1, bytes, run };
  },
  respond: ({ ownership, created }) => ({ ownership, created }),
});

export const transferKey = definePlanned({
  method: method.transferKey,
  command: "transfer",
  scope: "ownership:write",
  version: 1,
  fields: { key: 1, home: 1, expectedEpoch: 1, idempotencyKey: 1 },
  names: ({ key }) => [key],
  check: ({ key, home }) => checkName("key", key) ?? checkName("home", home),
  plan({ state }, request) {
    const current = findKey(state, request);
    if (isRefusal(current)) return current;
    const home = findHome(state, request.home);
    if (typeof home !== "string") return home;
    return inPlace(() => keyResult(settleKey(state, EventKind.TRANSFERRED, current.key, home)));
  },
  respond: ({ ownership }) => ({ ownership }),
});

export const advanceKey = definePlanned({
  method: method.advanceKey,
  command: "advance",
  scope: "ownership:write",
  version: 1,
  fields: { key: 1, expectedEpoch: 1, idempotencyKey: 1 },
  names: ({ key }) => [key],
  check: ({ key }) => checkName("key", key),
  plan({ state }, request) {
    const current = findKey(state, request);
    if (isRefusal(current)) return current;
    return inPlace(() => keyResult(settleKey(state, EventKind.ADVANCED, current.key, current.home)));
  },
  respond: ({ ownership }) => ({ ownership }),
});

export const forgetKey = definePlanned({
  method: method.forgetKey,
  command: "forget",
  scope: "ownership:write",
  deletes: true,
  version: 1,
  fields: { key: 1, expectedEpoch: 1, idempotencyKey: 1 },
  names: ({ key }) => [key],
  check: ({ key }) => checkName("key", key),
  plan({ state }, request) {
    const current = findKey(state, request);
    if (isRefusal(current)) return current;
    return inPlace(() => {
      dropKey(state, current);
      return keyResult(current);
    });
  },
  respond: ({ ownership }) => ({ ownership }),
});

export const getKey = defineQuery({
  method: method.getKey,
  scope: "ownership:read",
  version: 1,
  fields: { key: 1, stale: 1 },
  names: ({ key }) => [key],
  check: ({ key }) => checkName("key", key),
  needsOwnCall: ({ stale }) => stale,
  query: ({ key }) => ({ kind: { case: "key", value: key } }),
  respond: ({ ownership }, { key }) =>
    ownership ? { ownership } : refuse("UNKNOWN_KEY", `there is no key ${JSON.stringify(key)}`),
});

export const checkKey = defineQuery({
  method: method.checkKey,
  scope: "ownership:read",
  version: 1,
  fields: { key: 1, epoch: 1 },
  names: ({ key }) => [key],
  check: ({ key }) => checkName("key", key),
  query: ({ key }) => ({ kind: { case: "key", value: key } }),
  respond: ({ ownership }, { epoch }) => ({ current: ownership?.epoch === epoch, ownership }),
});
