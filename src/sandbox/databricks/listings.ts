import { invalid } from "./errors.ts";
import type { DatabricksSwitches } from "./switches.ts";

export interface PageRequest {
  /** Zero leaves the size to the service. Without a size or a token, everything comes at once. */
  readonly size: number | undefined;
  readonly token: string | undefined;
}

export interface Page<Item> {
  readonly items: readonly Item[];
  readonly nextToken: string | undefined;
}

/** A listing's place, which is all that a page token holds. */
interface Cursor {
  readonly offset: number;
  readonly listing: number;
  readonly page: number;
}

const FULL_PAGE = 1000;
const SHORT_PAGE = 2;

/** How lists are ordered and cut into pages. */
export class Listings {
  readonly #switches: DatabricksSwitches;
  #count = 0;

  constructor(switches: DatabricksSwitches) {
    this.#switches = switches;
  }

  page<Item>(items: readonly Item[], request: PageRequest): Page<Item> {
    return this.#cut(items, request, this.#cursor(request));
  }

  /** The order may change from one listing to the next, but not between the pages of one. */
  pageOfPrincipals<Item>(items: readonly Item[], request: PageRequest): Page<Item> {
    const cursor = this.#cursor(request);
    return this.#cut(this.#order(items, cursor.listing), request, cursor);
  }

  allPrincipals<Item>(items: readonly Item[]): readonly Item[] {
    return this.#order(items, this.#count++);
  }

  #order<Item>(items: readonly Item[], listing: number): readonly Item[] {
    if (!this.#switches.get("shuffledPrincipals") || items.length === 0) return items;
    const turn = (listing >> 1) % items.length;
    const turned = [...items.slice(turn), ...items.slice(0, turn)];
    return listing % 2 === 0 ? turned.reverse() : turned;
  }

  #cursor({ token }: PageRequest): Cursor {
    if (!token) return { offset: 0, listing: this.#count++, page: 0 };
    const fields = /^(\d+):(\d+):(\d+)$/.exec(Buffer.from(token, "base64").toString());
    if (!fields) throw invalid(`Invalid page token: ${token}`);
    return { offset: Number(fields[1]), listing: Number(fields[2]), page: Number(fields[3]) };
  }

  #cut<Item>(items: readonly Item[], { size, token }: PageRequest, cursor: Cursor): Page<Item> {
    if (size === undefined && !token) return { items, nextToken: undefined };
    if (size !== undefined && size < 0) throw invalid(`The page size must not be negative: ${size}`);
    const habit = this.#switches.get("pages");
    const empty = habit === "empty" && cursor.page % 2 === 0;
    const most = habit === "short" ? SHORT_PAGE : FULL_PAGE;
    const end = cursor.offset + (empty ? 0 : Math.min(size || most, most));
    const next = Buffer.from(`${end}:${cursor.listing}:${cursor.page + 1}`).toString("base64");
    return {
      items: items.slice(cursor.offset, end),
      nextToken: empty || end < items.length ? next : undefined,
    };
  }
}
