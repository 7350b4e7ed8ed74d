import type { DeclaredRoster } from "@quorate/api/v1/roster";
import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { InvalidDeclaration, parseDeclared } from "../apply/declared.ts";
import { InvalidInput } from "../input.ts";
import { decodeRoster } from "./decode.ts";

/** A roster at its limits, with a comment on every line, is a fraction of this. */
export const maxRosterFileBytes = 256 * 1024;

/** Reads YAML or JSON. Whatever is wrong throws, naming the file, the line and the cause. */
export function parseRosterFile(text: string, fileName: string): DeclaredRoster {
  const lineCounter = new LineCounter();
  const fault = (offset: number, cause: string): InvalidInput =>
    new InvalidInput(`${fileName}, line ${lineCounter.linePos(offset).line}: ${cause}`);
  // Every value is read as text, so a zone `no` or a name `010` stays what was typed.
  const document = parseDocument(text, {
    schema: "failsafe",
    customTags: ["null"],
    merge: true,
    prettyErrors: false,
    lineCounter,
  });
  const [error] = [...document.errors, ...document.warnings];
  if (error) throw fault(error.pos[0], explain(error, text));
  const dangling = danglingAlias(document);
  if (dangling) {
    const { source } = dangling;
    throw fault(offsetOf(dangling, []), `*${source} names no anchor: set &${source} above it, or put it in quotes`);
  }
  try {
    return parseDeclared(decodeRoster(document.toJS({ mapAsMap: true })));
  } catch (cause) {
    if (cause instanceof InvalidDeclaration) throw fault(offsetOf(document.contents, cause.path), cause.message);
    // An alias that expands without bound.
    throw new InvalidInput(`${fileName}: ${(cause as Error).message}`);
  }
}

/** The library finds one only as it converts, and then gives no position. */
function danglingAlias(document: Document): Alias | undefined {
  const anchors = new Set<string | undefined>();
  let dangling: Alias | undefined;
  visit(document, {
    Node(_, node) {
      if (!isAlias(node)) anchors.add(node.anchor);
      else if (!anchors.has(node.source)) dangling ??= node;
    },
  });
  return dangling;
}

function explain({ code, message, pos }: YAMLError, text: string): string {
  if (code === "MULTIPLE_DOCS") return "a second document begins here: a file declares one roster";
  if (code === "DUPLICATE_KEY") return `${/^[^:\n]{0,80}/.exec(text.slice(pos[0], pos[0] + 80))?.[0]} is given twice`;
  return `not YAML: ${message}`;
}

/** Where the deepest part of the path that is written out begins. A list's index counts a mapping's entries too. */
function offsetOf(node: unknown, [step, ...rest]: readonly (string | number)[]): number {
  const own = (isNode(node) && node.range?.[0]) || 0;
  if (step === undefined) return own;
  if (isSeq(node)) return offsetOf(node.items[Number(step)], rest) || own;
  if (!isMap(node)) return own;
  const pair = node.items.find(({ key }, at) => at === step || (isScalar(key) && key.value === step));
  return (rest.length > 0 && offsetOf(pair?.value, rest)) || offsetOf(pair?.key, []) || own;
}
