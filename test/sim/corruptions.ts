import type { State } from "@quorate/state";

/**
 * Damage to one row of a node's memory. Each is to a row that no client asks about and that decides no later entry,
 * so every answer can still be checked strictly, a damaged leader's too.
 */
export interface Corruption {
  /** Does nothing if the state has no such row. */
  inflict(state: State): void;
  /** The damage travels in snapshots, so this is how the checks know who has it. */
  isIn(state: State): boolean;
}

/** Assigned once, and then left alone. */
export const idleKey = "idle";
const mark = "corrupt";

/** The receipt of the bootstrap, which nobody retries. */
const firstReceipt = (state: State) => state.receipts.values().next().value;

export const corruptions: Record<string, Corruption> = {
  key: {
    inflict({ keys }) {
      const ownership = keys.get(idleKey);
      if (ownership) keys.set(idleKey, { ...ownership, epoch: 0n });
    },
    isIn: ({ keys }) => keys.get(idleKey)?.epoch === 0n,
  },
  record: {
    inflict: ({ records }) => void Object.assign(records.at(0) ?? {}, { detail: mark }),
    isIn: ({ records }) => records.at(0)?.detail === mark,
  },
  receipt: {
    inflict: (state) => void Object.assign(firstReceipt(state)?.origin ?? {}, { fingerprint: mark }),
    isIn: (state) => firstReceipt(state)?.origin?.fingerprint === mark,
  },
};
