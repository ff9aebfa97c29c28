import { Fault } from "../../engine/fault.ts";
import type { DatabricksClient, Query } from "./client.ts";

export interface Page {
  readonly next_page_token?: string;
}

/** A page can be empty and still not be the last. */
export async function allPages<Body extends Page>(
  client: DatabricksClient,
  path: string,
  query: Query = {},
): Promise<Body[]> {
  const pages: Body[] = [];
  const tokens = new Set<string>();
  for (let token: string | undefined; ; ) {
    const page: Body = await client.get(path, { ...query, page_token: token });
    pages.push(page);
    token = page.next_page_token;
    if (!token) return pages;
    if (tokens.has(token)) throw new Fault(`The pages of ${path} never end`, "One came twice. Run it again.");
    tokens.add(token);
  }
}
