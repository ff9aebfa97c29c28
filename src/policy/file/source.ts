import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { EVENT_ID, FAILSAFE_SCHEMA, getScalarValue, loadAll, parseEvents, YAMLException } from "js-yaml";
import { Fault, messageOf } from "../../engine/fault.ts";
import { type Place, PolicyError } from "../problem.ts";

const MIB = 2 ** 20;
const MOST_LEVELS = 32;
/** What aliases may add to a file, were they written out. */
const MOST_ALIASED = 8 * MIB;

interface SizeLimit {
  readonly mebibytes: number;
  readonly advice: string;
}

const POLICY_SIZE: SizeLimit = { mebibytes: 64, advice: "Split it into team files." };

export interface Source {
  /** Every scalar is text, so `007`, `no` and `2024-01-01` stay the names that they are. */
  readonly data: unknown;
  readonly place: Place;
}

export async function readText(file: string, { mebibytes, advice }: SizeLimit): Promise<string> {
  const unreadable = (cause: unknown): never => {
    throw new Fault(`Cannot read ${file}`, `${messageOf(cause)}.`, { cause });
  };
  const checkSize = (size: number): void => {
    if (size > mebibytes * MIB) throw new Fault(`${file} is over ${mebibytes} MiB`, advice);
  };
  checkSize((await stat(file).catch(unreadable)).size);
  // `<(git show main:grantwise.yaml)` has no size until it has been read.
  const bytes = await buffer(createReadStream(file, { end: mebibytes * MIB })).catch(unreadable);
  checkSize(bytes.length);
  // Windows PowerShell redirects output as UTF-16.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Fault(`${file} is not UTF-8 text`, "Save it as UTF-8.", { cause });
  }
}

export async function readSource(file: string): Promise<Source> {
  const text = (await readText(file, POLICY_SIZE)).replace(/\r\n?/g, "\n");
  const refusal = (summary: string, detail: string, line: number = 1): PolicyError =>
    new PolicyError([{ summary, detail, file, line }]);
  let documents: unknown[];
  try {
    documents = loadAll(text, { schema: FAILSAFE_SCHEMA, maxDepth: MOST_LEVELS });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw refusal("This is not valid YAML", explanation(text, error), (error.mark?.line ?? 0) + 1);
  }
  const [data] = documents;
  if (documents.length > 1) throw refusal("The file holds several documents", "Remove the --- between them.");
  if (!data) throw refusal("The file is empty", "To declare that nothing is granted, write grants: [].");
  if (sizeOf(data, new Map(), 0) > text.length + MOST_ALIASED) {
    throw refusal(
      "The file's aliases expand too far",
      "They may add 8 MiB. Use profiles, or lists in to and on.",
    );
  }

  let root: Spot | undefined;
  return {
    data,
    place(...keys) {
      root ??= spotsOf(text);
      return {
        file,
        line: keys.reduce((spot, key) => spot.inside?.get(key) ?? { line: spot.line }, root).line,
      };
    },
  };
}

/** The error's message quotes the lines around, and its reason quotes an alias or a tag. Any may be a password. */
function explanation(text: string, { reason }: YAMLException): string {
  if (/\balias\b/.test(reason)) return "A value that starts with * needs quotes.";
  if (/\btag\b/.test(reason)) return "A value that starts with ! needs quotes.";
  if (text.includes("\u00a0"))
    return `${reason}. The file has no-break spaces, which YAML does not take for spaces.`;
  return text.startsWith("```") ? `${reason}. Remove the Markdown fence around it.` : `${reason}.`;
}

/** The fewest characters in which a value could be written with no alias. */
function sizeOf(value: unknown, known: Map<unknown, number>, level: number): number {
  if (typeof value !== "object" || value === null) return String(value).length + 1;
  const counted = known.get(value);
  if (counted !== undefined) return counted;
  // Only aliases lead this deep, and one inside its own anchor never ends.
  known.set(value, Number.POSITIVE_INFINITY);
  if (level > MOST_LEVELS) return Number.POSITIVE_INFINITY;
  const items = Array.isArray(value) ? value : Object.entries(value).flat();
  const size = items.reduce((sum: number, item) => sum + sizeOf(item, known, level + 1), 0) || 1;
  known.set(value, size);
  return size;
}

interface Spot {
  readonly line: number;
  readonly inside?: Map<string | number, Spot>;
}

/** The line of every key and item. Only a file with something to report pays for this. */
function spotsOf(text: string): Spot {
  const events = parseEvents(text, {}).slice(1).values();
  let [line, lineEnd] = [1, text.indexOf("\n")];
  const lineAt = (offset: number): number => {
    for (; lineEnd >= 0 && lineEnd < offset; lineEnd = text.indexOf("\n", lineEnd + 1)) line += 1;
    return line;
  };
  const next = (): (Spot & { readonly text?: string }) | undefined => {
    const { value: event } = events.next();
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return undefined;
    if (event.type === EVENT_ID.ALIAS) return { line: lineAt(event.anchorStart) };
    if (event.type === EVENT_ID.SCALAR)
      return { line: lineAt(event.valueStart), text: getScalarValue(text, event) };
    const spot = { line: lineAt(event.start), inside: new Map<string | number, Spot>() };
    for (let item = next(); item; item = next()) {
      if (event.type === EVENT_ID.SEQUENCE) spot.inside.set(spot.inside.size, item);
      else spot.inside.set(item.text ?? "", { line: item.line, inside: next()?.inside });
    }
    return spot;
  };
  return next() ?? { line: 1 };
}
