import { hash } from "node:crypto";
import { join } from "node:path";
import { readTextFile } from "@quorate/runtime/files";
import { OperatorError } from "@quorate/runtime/operator-error";
import * as z from "zod";
import { anonymous, scopes } from "./principal.ts";

export const formatVersion = 1;

// A name has no colon, so no token can pose as "system:autopilot" or as an OIDC subject.
const entrySchema = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z0-9._@-]{1,63}$/, "must be 1 to 63 of a-z 0-9 . _ @ -")
    .refine((name) => name !== anonymous, `"${anonymous}" is reserved`),
  scopes: z.array(z.enum(scopes)).min(1, "must list at least one scope"),
  prefix: z
    .string()
    .refine((prefix) => Buffer.byteLength(prefix) <= 512, "must be at most 512 bytes")
    .optional(),
  expires: z
    .string()
    .transform((time) => time.replace(" ", "T"))
    .pipe(z.iso.datetime({ offset: true, error: "must be a time such as 2030-01-31T00:00:00Z" }))
    .optional(),
  sha256: z.string().regex(/^[0-9a-f]{64}$/, "must be the token's SHA-256, as 64 lower-case hex digits"),
});
const fileSchema = z.strictObject({ version: z.literal(formatVersion), principals: z.array(entrySchema) });

export type Entry = z.infer<typeof entrySchema>;

export interface PrincipalsFile {
  readonly entries: readonly Entry[];
  readonly digest: string;
}

export function principalsPath(credentials: string): string {
  return join(credentials, "principals.json");
}

/** Tokens are long and random, so a fast hash with no salt is enough. */
export function sha256(text: string): string {
  return hash("sha256", text);
}

export function readPrincipals(path: string): PrincipalsFile {
  const text = readTextFile(path);
  const json = parseJson(text, path);
  const newer = z.object({ version: z.number().gt(formatVersion) }).safeParse(json).data;
  if (newer) {
    throw new OperatorError(`${path} has format version ${newer.version}, which needs a newer Quorate than this one`);
  }
  const entries = check(fileSchema, json, path).principals;
  for (const field of ["name", "sha256"] as const) {
    const seen = new Set<string>();
    for (const [index, entry] of entries.entries()) {
      if (seen.has(entry[field])) throw new OperatorError(`${path}: principals[${index}].${field} is listed twice`);
      seen.add(entry[field]);
    }
  }
  return { entries, digest: sha256(text) };
}

export function checkEntry(entry: unknown): Entry {
  return check(entrySchema, entry, "cannot create the token");
}

function check<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = z.core.toDotPath(issue?.path ?? []);
  throw new OperatorError(`${where}: ${field && `${field}: `}${issue?.message}`);
}

function parseJson(text: string, path: string): unknown {
  if (text.trim() === "") throw new OperatorError(`${path} is empty`);
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the file, into which someone may have pasted a token.
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const line = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new OperatorError(`${path} is not valid JSON${line}: check its commas, quotes and brackets`);
  }
}
