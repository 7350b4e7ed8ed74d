import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { InvalidInput, quote } from "./input.ts";

export interface Source {
  readonly text: string;
  readonly fileName: string;
}

/** Reads JSON that a person wrote. It refuses what `JSON.parse` would lose in silence, and names the line of any fault. */
export function parseJson(text: string, fileName: string): unknown {
  if (text.trim() === "") throw new InvalidInput(`${fileName} is empty`);
  const source = { text, fileName };
  try {
    const root = parseSyntax(source);
    if (root) checkNothingLost(source, root);
  } catch (error) {
    throw error instanceof RangeError ? new InvalidInput(`${fileName} is nested too deeply`) : error;
  }
  return JSON.parse(text);
}

export function parseSyntax(source: Source): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(source.text, errors, { disallowComments: true });
  const [error] = errors;
  if (error) throw new InvalidInput(`${placeOf(source, error.offset)}: not JSON: ${describe(source.text, error)}`);
  return root;
}

function checkNothingLost(source: Source, { type, value, offset, children = [] }: Node): void {
  if (type === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new InvalidInput(`${placeOf(source, offset)}: a number this large would be rounded: put it in quotes`);
  }
  const keys = new Set<string>();
  for (const child of children) {
    if (child.type === "property") {
      const key = String(child.children?.[0]?.value);
      if (keys.has(key)) throw new InvalidInput(`${placeOf(source, child.offset)}: ${quote(key)} is given twice`);
      keys.add(key);
    }
    checkNothingLost(source, child);
  }
}

export function placeOf({ text, fileName }: Source, offset: number): string {
  return `${fileName}, line ${text.slice(0, offset).split("\n").length}`;
}

function describe(text: string, { error, offset, length }: ParseError): string {
  const found = text.slice(offset, offset + length);
  if (/^[\]}]$/.test(found) && text.slice(0, offset).trimEnd().endsWith(",")) return `a trailing comma before ${found}`;
  const cause = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  return found === "" ? `${cause} at the end of the file` : `${cause} at ${quote(found)}`;
}
