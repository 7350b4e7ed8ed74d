// Few enough that callers keep meeting on them.

export const keyNames = ["a", "b", "c", "d", "e"];
export const leaseNames = ["x", "y"];
export const semaphoreName = "s";
/** One is also a lease's name, and one a key's, since each kind has names of its own. */
export const recordNames = ["a", "r", "x"];
export const groupName = "g";
