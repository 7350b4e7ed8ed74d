import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { maxTextFileBytes, readTextFile, replaceFile } from "@quorate/runtime/files";
import { causeOf, OperatorError } from "@quorate/runtime/operator-error";
import { scopes } from "./principal.ts";
import { checkEntry, type Entry, formatVersion, principalsPath, readPrincipals, sha256 } from "./principals-file.ts";

export type Grant = Omit<Entry, "sha256">;

const lockWaitMs = 3000;

/** Adds a principal, and resolves to its token. Only the hash is stored. */
export async function createToken(credentials: string, grant: Grant): Promise<string> {
  const token = newToken();
  const entry = checkEntry({ ...grant, sha256: sha256(token) });
  await edit(credentials, (entries) => {
    if (entries.every(({ name }) => name !== entry.name)) return [...entries, entry];
    throw new OperatorError(`a token named ${entry.name} exists: choose another name, or revoke it first`);
  });
  return token;
}

export function revokeToken(credentials: string, name: string): Promise<void> {
  return edit(credentials, (entries) => {
    if (entries.some((entry) => entry.name === name)) return entries.filter((entry) => entry.name !== name);
    throw new OperatorError(`no token is named ${name}: see "quorate token list"`);
  });
}

export function listTokens(credentials: string): Grant[] {
  return readPrincipals(existingPath(credentials)).entries.map(({ sha256: _, ...grant }) => grant);
}

/**
 * Writes the admin and join tokens of a new credentials directory, and returns the files that it
 * wrote. The principals file goes last and is never touched again, so a revoked token stays revoked.
 */
export function createFirstTokens(directory: string): string[] {
  const credentials = join(directory, "authority");
  const path = principalsPath(credentials);
  const first = [
    { file: join(directory, "admin.token"), name: "admin", scopes: [...scopes] },
    { file: join(directory, "node", "join.token"), name: "join", scopes: ["membership:join"] },
  ];
  const missing = first.filter(({ file }) => !existsSync(file));

  if (existsSync(path)) {
    const { entries } = readPrincipals(path);
    const lost = missing.find(({ name }) => entries.some((entry) => entry.name === name));
    if (lost === undefined) return [];
    throw new OperatorError(
      `${lost.file} is missing, and only its hash is kept: put it back, or run "quorate token revoke ${lost.name} --credentials ${credentials}" and create it again`,
    );
  }
  for (const { file } of missing) replaceFile(file, `${newToken()}\n`, 0o600);
  const entries = first.map(({ file, ...grant }) => {
    const token = readTextFile(file).trim();
    if (/^[!-~]{32,}$/.test(token)) return checkEntry({ ...grant, sha256: sha256(token) });
    throw new OperatorError(`${file} does not hold a token of at least 32 characters: delete it to have one made`);
  });
  write(path, entries);
  return [...missing.map(({ file }) => file), path];
}

function newToken(): string {
  return `qrt_${randomBytes(32).toString("base64url")}`;
}

function existingPath(credentials: string): string {
  const path = principalsPath(credentials);
  if (existsSync(path)) return path;
  throw new OperatorError(`${path} is missing: pass --credentials DIR/authority, as written by "quorate init DIR"`);
}

function write(path: string, principals: readonly Entry[]): void {
  const text = `${JSON.stringify({ version: formatVersion, principals }, null, 2)}\n`;
  if (Buffer.byteLength(text) > maxTextFileBytes) {
    throw new OperatorError(`${path} would pass the limit of 1 MiB: revoke some tokens, or use OIDC`);
  }
  replaceFile(path, text, 0o600);
}

/** Holds a lock from the read to the write, so that a concurrent edit cannot undo a revocation. */
async function edit(credentials: string, change: (entries: readonly Entry[]) => Entry[]): Promise<void> {
  const path = existingPath(credentials);
  const lock = `${path}.lock`;
  for (const deadline = Date.now() + lockWaitMs; !tryLock(lock); await delay(20)) {
    if (Date.now() > deadline)
      throw new OperatorError(`${path} is locked: if no token command is running, remove ${lock}`);
  }
  try {
    write(path, change(readPrincipals(path).entries));
  } finally {
    rmdirSync(lock);
  }
}

function tryLock(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw new OperatorError(`cannot create ${lock}: ${causeOf(error)}`);
  }
}
