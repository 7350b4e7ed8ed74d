import { create } from "@bufbuild/protobuf";
import {
  ConfigurationSchema,
  type Configuration as StoredConfiguration,
  type Entry as StoredEntry,
} from "@quorate/api/storage/v1/log";
import type { Configuration, Entry } from "@quorate/raft";

function encodeConfiguration({ seats, voters, outgoing }: Configuration): StoredConfiguration {
  return create(ConfigurationSchema, {
    seats: seats.map(({ name, disk, address, leaving }) => ({ name, disk, address, leaving })),
    voters: [...voters],
    outgoing: [...outgoing],
  });
}

export function encodeEntry({ index, term, data, configuration }: Entry): StoredEntry {
  return {
    $typeName: "quorate.storage.v1.Entry",
    index: BigInt(index),
    term: BigInt(term),
    data,
    configuration: configuration && encodeConfiguration(configuration),
  };
}

/** Throws rather than drop a field that it does not know, since the entry would be stored and sent on without it. */
export function decodeEntry({ index, term, data, configuration, $unknown }: StoredEntry): Entry {
  if ($unknown || configuration?.$unknown || configuration?.seats.some((seat) => seat.$unknown)) {
    throw new Error(`entry ${index} has a field that this version does not know: run a newer Quorate`);
  }
  return { index: Number(index), term: Number(term), data, configuration };
}
