import { Fault } from "../engine/fault.ts";

/** A page may be short or empty. Only the lack of a token ends a listing, so one that comes twice is an error. */
export async function* pagesOf<Page>(
  listing: string,
  fetch: (token: string | undefined) => Promise<Page>,
  nextToken: (page: Page) => string | undefined,
): AsyncGenerator<Page> {
  const tokens = new Set<string>();
  for (let token: string | undefined; ; ) {
    const page: Page = await fetch(token);
    yield page;
    token = nextToken(page);
    if (!token) return;
    if (tokens.has(token))
      throw new Fault(`The pages of ${listing} never end`, "One came twice. Run it again.");
    tokens.add(token);
  }
}
