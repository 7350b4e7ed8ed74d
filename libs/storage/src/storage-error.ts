/** Its message is one line for the operator. */
export class StorageError extends Error {
  override readonly name = "StorageError";
}

const causes: readonly (readonly [code: RegExp, cause: string])[] = [
  [/^SQLITE_(BUSY|LOCKED)/, "is in use by another process: stop that one, or give this one its own data directory"],
  [/^SQLITE_(CORRUPT|NOTADB)/, "is damaged, or is not a Quorate database"],
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, "cannot be written: the disk is full"],
  [/^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EPERM|EROFS)/, "cannot be opened for writing: check its permissions"],
  [/^(ENOTDIR|EEXIST)/, "cannot be created: part of that path is not a directory"],
];

const addonAdvice =
  "SQLite's addon is not built for this Node.js. In a project, run `npm approve-scripts better-sqlite3` (npm 12 or " +
  "later) and `npm rebuild better-sqlite3`. For a global install, install again with `--allow-scripts=better-sqlite3`";

/** Turns an error from SQLite or the file system into one that names the file and the cause. */
export function explain(error: unknown, path: string): StorageError {
  if (error instanceof StorageError) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  if (code === "ERR_DLOPEN_FAILED" || /^Could not locate the bindings file/.test(message)) {
    return new StorageError(addonAdvice, { cause: error });
  }
  const cause = causes.find(([pattern]) => pattern.test(code))?.[1] ?? `failed: ${message}${code && ` (${code})`}`;
  return new StorageError(`${path} ${cause}`, { cause: error });
}
