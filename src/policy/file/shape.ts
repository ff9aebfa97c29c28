import type * as z from "zod";
import type { Place, Problem } from "../problem.ts";
import { suggestion } from "../suggest.ts";

const EXPECTED: Readonly<Record<string, string>> = {
  array: "a list, such as [a, b]",
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
  string: "a single value",
};

/** Within braces, the rest of a value after its comma is read as a key. It may be half of a password. */
const CUT_VALUE = {
  summary: "There is an unknown key with no value",
  detail: "Check its spelling. Within { }, a value that has a comma needs quotes, and a list needs [ ].",
};

export function isMapping(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Checks a value's shape. No message quotes a value, which may be a secret. */
export function shaped<T extends z.ZodObject>(
  format: T,
  value: unknown,
  place: Place,
  problems: Problem[],
): z.output<T> | undefined {
  const result = format.safeParse(value);
  if (result.success) return result.data;
  for (const issue of result.error.issues) {
    const path = issue.path.filter((key) => typeof key !== "symbol");
    const subject = path.findLast((key) => typeof key === "string") ?? "This";
    const found = path.reduce((inner: unknown, key) => Object(inner)[key], value);
    if (issue.code === "unrecognized_keys") {
      const known = keysAt(format, path);
      for (const key of issue.keys) {
        const stray =
          Object(found)[key] === ""
            ? CUT_VALUE
            : { summary: `${JSON.stringify(key)} is not a key here`, detail: suggestion(key, known) };
        problems.push({ ...stray, ...place(...path, key) });
      }
    } else if (found === undefined) {
      problems.push({ summary: `${subject} is missing`, detail: "Add it.", ...place(...path) });
    } else {
      const expected = issue.code === "invalid_type" && EXPECTED[issue.expected];
      const detail = expected ? `It must be ${expected}.` : issue.message;
      problems.push({
        summary: `${subject} is ${found === "" ? "empty" : "not valid"}`,
        detail,
        ...place(...path),
      });
    }
  }
  // Without the strays it may still be read, and then what is wrong further in is reported too.
  if (
    !isMapping(value) ||
    result.error.issues.some(({ code, path }) => code !== "unrecognized_keys" || path.length > 0)
  ) {
    return undefined;
  }
  return format.safeParse(Object.fromEntries(Object.entries(value).filter(([key]) => key in format.shape)))
    .data;
}

interface Nested {
  readonly shape?: Readonly<Record<string | number, Nested>>;
  unwrap?(): Nested;
}

function keysAt(format: Nested | undefined, [key, ...rest]: readonly (string | number)[]): string[] {
  const shape = format?.shape ?? format?.unwrap?.().shape ?? {};
  return key === undefined ? Object.keys(shape) : keysAt(shape[key], rest);
}
