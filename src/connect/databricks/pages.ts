import { pagesOf } from "../pages.ts";
import type { DatabricksClient, Query } from "./client.ts";

export interface Page {
  readonly next_page_token?: string;
}

export async function allPages<Body extends Page>(
  client: DatabricksClient,
  path: string,
  query: Query = {},
): Promise<Body[]> {
  const pages: Body[] = [];
  const fetch = (page_token: string | undefined): Promise<Body> => client.get(path, { ...query, page_token });
  for await (const page of pagesOf(path, fetch, (page) => page.next_page_token)) pages.push(page);
  return pages;
}
