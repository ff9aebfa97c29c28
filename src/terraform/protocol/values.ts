/** Terraform's values, in msgpack or JSON, to and from `Values`. Neither encoding is readable without the schema. */
import { Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { Fault } from "../../engine/fault.ts";
import { type Attribute, type AttributeType, type Block, isBlock, type Schema } from "../../schema/schema.ts";
import { isList, isValues, UNKNOWN, type Value, type Values } from "../../schema/value.ts";
import type { dynamicValue } from "./messages.ts";
import type { Read } from "./protobuf.ts";

type DynamicValue = Read<typeof dynamicValue>;
type Path = readonly (string | number)[];

// Strings are decoded here, since the library would drop a leading byte order mark from a long one.
const decoder = new Decoder({ rawStrings: true });
const encoder = new Encoder();

/** Every extension type stands for an unknown value. Some also narrow it down, which is of no use to us. */
const WIRE_UNKNOWN = new ExtData(0, Uint8Array.of(0));

export function decodeValues(schema: Schema, { msgpack, json }: DynamicValue): Values | null {
  let raw: unknown = null;
  if (msgpack.length > 0) raw = decoder.decode(msgpack);
  else if (json.length > 0) raw = JSON.parse(text(json));
  return raw === null ? null : decodeObject(schema, raw, []);
}

/** Members that `values` leaves out are sent as not set, and write-only ones always are. */
export function encodeValues(schema: Schema, values: Values | null): Pick<DynamicValue, "msgpack"> {
  return { msgpack: encoder.encode(values && encodeObject(schema, values, [])) };
}

function decodeObject(schema: Schema, raw: unknown, at: Path): Values {
  if (!isRecord(raw)) throw mismatch("an object", at);
  const values: Record<string, Value> = {};
  for (const [name, member] of Object.entries(schema)) {
    values[name] = decodeMember(member, raw[name] ?? null, [...at, name]);
  }
  return values;
}

function decodeMember(member: Attribute | Block, raw: unknown, at: Path): Value {
  if (!isBlock(member)) return decodeAttribute(member.type, raw, at);
  const decodeBlock = (item: unknown, itemAt: Path): Value =>
    item instanceof ExtData ? UNKNOWN : decodeObject(member.members, item, itemAt);
  if (member.nesting === "single") return raw === null ? null : decodeBlock(raw, at);
  if (raw instanceof ExtData) return UNKNOWN;
  if (raw === null) return [];
  if (!Array.isArray(raw)) throw mismatch("a list of blocks", at);
  return raw.map((item, index) => decodeBlock(item, [...at, index]));
}

function decodeAttribute(type: AttributeType, raw: unknown, at: Path): Value {
  if (raw === null) return null;
  if (raw instanceof ExtData) return UNKNOWN;
  const scalar = raw instanceof Uint8Array ? text(raw) : raw;
  switch (type) {
    case "string":
      if (typeof scalar === "string") return scalar;
      break;
    case "bool":
      if (typeof scalar === "boolean") return scalar;
      break;
    case "number":
      if (typeof scalar === "number" || typeof scalar === "string") return exactNumber(scalar, at);
      break;
    case "list(string)":
    case "set(string)":
      if (Array.isArray(raw)) return raw.map((item) => decodeAttribute("string", item, at));
      break;
    case "map(string)":
      if (isRecord(raw)) return mapValues(raw, (item) => decodeAttribute("string", item, at));
  }
  throw mismatch(type, at);
}

/** Terraform's numbers have 512 bits, and travel as text where 64 would not do. Rounding one would alter it. */
function exactNumber(sent: number | string, at: Path): number {
  const number = Number(sent);
  const digits = (value: number | string): string =>
    String(value)
      .replace(/e.*|\D/gi, "")
      .replace(/^0+|0+$/g, "");
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER && digits(number) === digits(sent)) return number;
  throw new Fault(
    "Number has too many digits",
    `The value of ${at.join(".")} cannot be held exactly. Use a number of at most 15 digits.`,
    { at },
  );
}

function encodeObject(schema: Schema, values: Value, at: Path): unknown {
  if (values === UNKNOWN) return WIRE_UNKNOWN;
  if (!isValues(values)) throw mismatch("an object", at);
  const raw: Record<string, unknown> = {};
  for (const [name, member] of Object.entries(schema)) {
    raw[name] = encodeMember(member, values[name] ?? null, [...at, name]);
  }
  return raw;
}

function encodeMember(member: Attribute | Block, value: Value, at: Path): unknown {
  if (!isBlock(member)) return member.writeOnly ? null : encodeAttribute(member.type, value, at);
  if (member.nesting === "single") return value === null ? null : encodeObject(member.members, value, at);
  if (value === UNKNOWN) return WIRE_UNKNOWN;
  if (value === null) return [];
  if (!isList(value)) throw mismatch("a list of blocks", at);
  return value.map((item, index) => encodeObject(member.members, item, [...at, index]));
}

function encodeAttribute(type: AttributeType, value: Value, at: Path): unknown {
  if (value === null) return null;
  if (value === UNKNOWN) return WIRE_UNKNOWN;
  switch (type) {
    case "string":
      if (typeof value === "string") return value;
      break;
    case "bool":
      if (typeof value === "boolean") return value;
      break;
    case "number":
      // As text, 0.1 is the number that the user wrote. As a float it is only close to it.
      if (typeof value === "number") return Number.isSafeInteger(value) ? value : String(value);
      break;
    case "list(string)":
    case "set(string)":
      if (isList(value)) return value.map((item) => encodeAttribute("string", item, at));
      break;
    case "map(string)":
      if (isValues(value)) return mapValues(value, (item) => encodeAttribute("string", item, at));
  }
  throw mismatch(type, at);
}

function mapValues<From, To>(
  map: Readonly<Record<string, From>>,
  to: (item: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, item]) => [key, to(item)]));
}

function isRecord(raw: unknown): raw is Record<string, unknown> {
  return typeof raw === "object" && raw !== null && Object.getPrototypeOf(raw) === Object.prototype;
}

function text(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

/** The value is left out of the message, since it may be a secret. */
function mismatch(expected: string, at: Path): TypeError {
  return new TypeError(`expected ${expected} at ${at.join(".") || "the top level"}`);
}
