import { Fault } from "../../engine/fault.ts";
import { type Declaration, type Grant, type Term, tagKeysOf } from "./declaration.ts";
import { validPermissions } from "./privileges.ts";
import { isEverything } from "./selection.ts";

const MAX_EXPRESSION_BYTES = 900;
const MAX_VALUES = 50;
const MAX_KEY_LENGTH = 128;
const MAX_VALUE_LENGTH = 256;

const KINDS = {
  catalog: "a catalog",
  database: "a database",
  "all-tables": "the tables of a database",
  table: "a table",
  filter: "a cell filter",
  location: "a data location",
  tag: "these values of an LF-tag",
  expression: "a named expression",
  policy: "this tag policy",
  "named-policy": "this tag policy",
} as const;

/** Throws for what the service would refuse, as its own errors seldom say why. */
export function check(grant: Declaration): void {
  checkPermissions(grant);
  const { target, over, authoritative } = grant;
  if (!authoritative && over.except && !isEverything(over)) {
    throw badTarget(
      "A grant that excludes columns must be authoritative",
      "Lake Formation merges it with any other on the table, after which neither can be revoked alone. " +
        "List the columns to grant, or let it own all that the principal holds on the table.",
    );
  }
  const empty = [...Object.values(target), ...over.names].some((name) => name === "");
  if (empty) throw badTarget("A name is empty", "Give it a value, or leave the argument out.");
  if (target.catalog !== null && !/^\d{12}(:.+)?$/.test(target.catalog)) {
    throw badTarget(
      `${JSON.stringify(target.catalog)} is no catalog id`,
      "Give an account's 12 digits, or a sub-catalog such as 111122223333:s3tablescatalog/bucket.",
    );
  }
  if (target.kind === "location" && !target.arn.startsWith("arn:")) {
    throw badTarget(`${JSON.stringify(target.arn)} is no ARN`, "Write it as arn:aws:s3:::bucket/prefix.");
  }
  if (target.kind === "tag") checkTerm({ key: target.key, values: over.names });
  if (target.kind !== "policy") return;

  target.terms.forEach(checkTerm);
  const keys = tagKeysOf(target).map((key) => key.toLowerCase());
  const repeated = keys.find((key, index) => keys.indexOf(key) !== index);
  if (repeated) {
    throw badTarget(`The expression names ${repeated} twice`, "List all of a key's values in one term.");
  }
  const bytes = Buffer.byteLength(target.terms.flatMap(({ key, values }) => [key, ...values]).join(""));
  if (bytes > MAX_EXPRESSION_BYTES) {
    throw badTarget(
      "The expression is too long",
      `Its keys and values come to ${bytes} bytes, and the limit is ${MAX_EXPRESSION_BYTES}. Split the grant, or use a named expression.`,
    );
  }
}

function checkPermissions({ target, over, permissions, options }: Grant): void {
  const valid = validPermissions(target, over);
  const wrong = permissions.filter((name) => !valid.includes(name));
  if (wrong.length > 0) {
    const kind = target.kind === "table" && !isEverything(over) ? "some columns" : KINDS[target.kind];
    throw new Fault(`${wrong.join(", ")} cannot be granted on ${kind}`, `Valid here: ${valid.join(", ")}.`, {
      at: ["grants"],
    });
  }
  const grantable = permissions.filter((name) => name !== "SUPER_USER");
  const stray = options.filter((name) => !grantable.includes(name));
  if (stray.length > 0) {
    throw new Fault(
      `${stray.join(", ")} cannot have the grant option`,
      `The options must be among the permissions, and SUPER_USER takes none. Valid here: ${grantable.join(", ") || "none"}.`,
      { at: ["options"] },
    );
  }
}

function checkTerm({ key, values }: Term): void {
  if (values.length === 0 || values.length > MAX_VALUES) {
    throw badTarget(
      `The tag ${key} lists ${values.length} values`,
      `List 1 to ${MAX_VALUES}, or "*" for all.`,
    );
  }
  const fits = (text: string, limit: number): boolean => text.length > 0 && text.length <= limit;
  if (!fits(key, MAX_KEY_LENGTH) || !values.every((value) => fits(value, MAX_VALUE_LENGTH))) {
    throw badTarget(
      `The tag ${JSON.stringify(key)} has an empty or overlong name`,
      `A key has 1 to ${MAX_KEY_LENGTH} characters, and a value 1 to ${MAX_VALUE_LENGTH}.`,
    );
  }
}

function badTarget(summary: string, detail: string): Fault {
  return new Fault(summary, detail, { at: ["object"] });
}
