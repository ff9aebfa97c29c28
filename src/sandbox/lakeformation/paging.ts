import { crc32 } from "node:zlib";
import { invalidInput } from "./errors.ts";
import type { Lake } from "./lake.ts";
import type { Paged } from "./wire.ts";

/** A run of a listing: the rows of each record from `serial` on. A hidden record has no rows. */
export interface Source<Item> {
  /** A page ends after this source, however short it is. */
  readonly endsPhase?: boolean;
  from(serial: number): Iterable<{ readonly serial: number; readonly rows: readonly Item[] }>;
}

export interface Page<Item> {
  readonly items: Item[];
  readonly NextToken?: string;
}

/** A page reads no more than this many records, so hidden ones make it short and never slow. */
const MAX_RECORDS_READ = 2000;
const RAGGED_ROWS = 3;

export function pageOf<Item>(lake: Lake, request: Paged, sources: readonly Source<Item>[]): Page<Item> {
  const { MaxResults = lake.switches.get("defaultPageSize"), NextToken, ...query } = request;
  const checksum = crc32(JSON.stringify(query));
  const [page = 0, first = 0, serial = 0, skip = 0] = NextToken ? readToken(NextToken, checksum) : [];
  const style = lake.switches.get("pages");
  const size = style === "ragged" ? Math.min(MaxResults, RAGGED_ROWS) : MaxResults;

  const items: Item[] = [];
  const resumeAt = (...cursor: [source: number, serial: number, skip: number]): Page<Item> => ({
    items,
    NextToken: Buffer.from([checksum, page + 1, ...cursor].join(".")).toString("base64"),
  });
  if (style === "ragged" && page % 2 === 0) return resumeAt(first, serial, skip);

  let read = 0;
  for (const [at, source] of sources.entries()) {
    if (at < first) continue;
    for (const record of source.from(at === first ? serial : 0)) {
      if (++read > MAX_RECORDS_READ) return resumeAt(at, record.serial, 0);
      for (const [position, row] of record.rows.entries()) {
        if (at === first && record.serial === serial && position < skip) continue;
        if (items.length === size) return resumeAt(at, record.serial, position);
        items.push(row);
      }
    }
    if (source.endsPhase && style === "phased" && at < sources.length - 1) return resumeAt(at + 1, 0, 0);
  }
  return { items };
}

/** A source over a plain list. */
export function listSource<Entry, Item>(
  list: readonly Entry[],
  rowsOf: (entry: Entry) => Item[],
): Source<Item> {
  return {
    *from(start) {
      for (let serial = start; serial < list.length; serial++) {
        yield { serial, rows: rowsOf(list[serial] as Entry) };
      }
    },
  };
}

/** A token is good only for the query that it came from. */
function readToken(token: string, checksum: number): number[] {
  const [found, ...cursor] = Buffer.from(token, "base64").toString().split(".").map(Number);
  if (found !== checksum || cursor.length !== 4) throw invalidInput("Invalid next token.");
  return cursor;
}
