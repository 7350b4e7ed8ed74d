import { create } from "@bufbuild/protobuf";
import { ResultSchema } from "@quorate/api/v1/ownership";
import type { Authority } from "@quorate/authority/logic";
import { refuse } from "@quorate/state";
import type { Disk } from "@quorate/storage/disk";
import { type Build, type Codec, carry, createCodec } from "./build.ts";
import { currentBuild } from "./current.ts";
import { loadReleasedModules } from "./released-modules.ts";

let loaded: Build | undefined;

/** Quorate 0.1, from the git history, behind today's interfaces. */
export function releasedBuild(): Build {
  loaded ??= adapt(loadReleasedModules());
  return loaded;
}

function adapt(modules): Build {
  const codec = createCodec(modules);
  const admitAnyone = () => ({ refusal: () => undefined, close() {} });
  return {
    ...codec,
    name: "released",
    version: 1,
    async startNode(settings, ports) {
      const node = await modules.startNode(settings, { ...ports, disk: adaptDisk(ports.disk, codec) });
      return { ...node, admit: admitAnyone };
    },
    createAuthority: (nodes, ports) => adaptAuthority(modules.createAuthority(nodes, ports), codec),
    toPages: modules.toPages,
    usageOf: (state) => [state.keptSize, state.waiters, 0],
  };
}

/** A simulated disk holds today's messages, where a real one holds bytes. */
function adaptDisk(disk: Disk, codec: Codec): Disk {
  const read = (message) => carry(message, currentBuild, codec);
  const written = (message) => carry(message, codec, currentBuild);
  return {
    ...disk,
    async load() {
      const { identity, hardState, snapshots } = await disk.load();
      return { identity: read(identity), hardState, snapshots: snapshots.map(read) };
    },
    commit: ({ identity, addSnapshot, ...rest }) =>
      disk.commit({ ...rest, identity: written(identity), addSnapshot: written(addSnapshot) }),
  };
}

/** Stands in for its edge, which decodes each request and has no route for a later call. */
function adaptAuthority(authority, codec: Codec): Authority {
  const read = (message) => carry(message, currentBuild, codec);
  const noRoute = async () => ({ refusal: refuse("UPGRADE_NEEDED", "this authority has no such call") });
  return {
    ...authority,
    change: async ({ kind, request }, caller) =>
      codec.schemaOf(request.$typeName)
        ? authority.change({ kind, request: read(request) }, caller)
        : { refusal: refuse("INVALID_REQUEST", `this authority has no ${kind} call`) },
    listRecords: noRoute,
    getGroup: noRoute,
    getAssignment: noRoute,
    attend: () => ({ saw() {}, leave() {}, stop() {} }),
    async write(command, caller) {
      if (command.kind.case !== "acquire") return authority.write(read(command), caller);
      const { value, refusal } = await authority.acquire(read(command.kind.value), caller);
      if (refusal) return { refusal };
      // It says only whether the caller waited, which is all that a ticket is used for here.
      return { value: create(ResultSchema, { lease: value.lease, ticket: BigInt(value.waited) }) };
    },
    writeBatch: ({ session, commands }, caller) =>
      authority.writeBatch({ session: read(session), commands: commands.map(read) }, caller),
  };
}
