import { type DescMessage, fromJson, type JsonObject, type JsonValue, type MessageShape } from "@bufbuild/protobuf";
import { TransactOperationSchema, type TransactRequest, TransactRequestSchema } from "@quorate/api/v1/ownership";
import { ConditionSchema } from "@quorate/api/v1/records";
import { parseJson } from "@quorate/policy";
import { CliError } from "../shared/index.ts";

/**
 * Reads a `TransactRequest` in protobuf's JSON mapping, in which an operation may have `text` in place of its base64
 * `value`. Whatever is wrong throws, naming the file, the condition or operation, and the cause.
 */
export function parseTransaction(text: string, fileName: string): TransactRequest {
  const json = parseJson(text, fileName) as JsonValue;
  return within(fileName, () => {
    if (!isObject(json)) throw new Error('expected {"conditions": [...], "operations": [...]}');
    const { conditions = [], operations = [], ...rest } = json;
    const request = decode(TransactRequestSchema, rest);
    request.conditions = decodeEach("condition", conditions, (each) => decode(ConditionSchema, each));
    request.operations = decodeEach("operation", operations, (each) =>
      decode(TransactOperationSchema, isObject(each) ? mapValues(each, withBase64Value) : each),
    );
    if (request.conditions.length + request.operations.length === 0) throw new Error("it has nothing to check or do");
    return request;
  });
}

/** They count from 0, as they do in a refusal. */
function decodeEach<T>(noun: string, list: JsonValue, decodeOne: (json: JsonValue) => T): T[] {
  if (!Array.isArray(list)) throw new Error(`"${noun}s" must be a list`);
  return list.map((each, at) => within(`${noun} ${at}`, () => decodeOne(each)));
}

function decode<Desc extends DescMessage>(schema: Desc, json: JsonValue): MessageShape<Desc> {
  if (!isObject(json)) throw new Error("expected an object, in braces");
  try {
    return fromJson(schema, json);
  } catch (error) {
    throw new Error(explain(schema, (error as Error).message));
  }
}

/** Protobuf's errors speak of its own types, and do not say what a message may hold. */
function explain(schema: DescMessage, message: string): string {
  const [, kind, name = "", cause] = /^cannot decode (\w+) (\S+) from JSON:? (.*)$/s.exec(message) ?? [];
  if (!cause) return message;
  if (kind === "field") return `"${name.split(".").at(-1)}": ${cause}`;
  if (name === "google.protobuf.Duration") return `${cause} is no duration: give seconds, such as "90s"`;
  const fields = cause.endsWith("is unknown") && findMessage(schema, name)?.fields.map(({ jsonName }) => jsonName);
  return fields ? `${cause}: the keys here are ${fields.join(", ")}` : cause;
}

function findMessage(schema: DescMessage, typeName: string): DescMessage | undefined {
  if (schema.typeName === typeName) return schema;
  return schema.fields.map(({ message }) => message && findMessage(message, typeName)).find(Boolean);
}

function withBase64Value(request: JsonValue): JsonValue {
  if (!isObject(request)) return request;
  const { text, ...fields } = request;
  if (text === undefined) {
    if (typeof fields.value !== "string" || isBase64(fields.value)) return fields;
    throw new Error('"value" is not base64: give plain text as "text"');
  }
  if ("value" in fields) throw new Error('give "text" or "value", not both');
  if (typeof text !== "string") throw new Error('"text" must be a string, in quotes');
  return { ...fields, value: Buffer.from(text).toString("base64") };
}

/** Protobuf decodes nearly any word, so text that was meant as it stands would be stored as other bytes. */
function isBase64(text: string): boolean {
  const bytes = Buffer.from(text, "base64");
  return text.length % 4 === 0 && [bytes.toString("base64"), bytes.toString("base64url")].includes(text);
}

function within<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new CliError(`${place}: ${(error as Error).message}`);
  }
}

function isObject(json: JsonValue): json is JsonObject {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}

function mapValues(object: JsonObject, change: (json: JsonValue) => JsonValue): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
