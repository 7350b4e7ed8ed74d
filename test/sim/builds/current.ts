import { fromBinary, toBinary } from "@bufbuild/protobuf";
import * as control from "@quorate/api/internal/v1/control";
import * as peer from "@quorate/api/internal/v1/peer";
import * as identity from "@quorate/api/storage/v1/identity";
import * as log from "@quorate/api/storage/v1/log";
import * as snapshot from "@quorate/api/storage/v1/snapshot";
import * as membership from "@quorate/api/v1/membership";
import * as ownership from "@quorate/api/v1/ownership";
import { createAuthority } from "@quorate/authority/logic";
import * as envelopeCodec from "@quorate/node/envelope-codec";
import { startNode } from "@quorate/node/logic";
import { newestClusterVersion, toPages } from "@quorate/state";
import { type Build, createCodec } from "./build.ts";

const schemas = [control, peer, identity, log, snapshot, membership, ownership];

/** The code in this checkout. */
export const currentBuild: Build = {
  ...createCodec({ protobuf: { fromBinary, toBinary }, envelopeCodec, schemas }),
  name: "current",
  version: newestClusterVersion,
  startNode,
  createAuthority,
  toPages,
  usageOf: ({ shares }) => [shares.results.used, shares.waiters.used, shares.presences.used],
};
