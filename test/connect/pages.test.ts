import { expect, test } from "vitest";
import { pagesOf } from "../../src/connect/pages.ts";

/** Reads a listing in which each page, by its token, names the next. */
async function tokensSent(next: Record<string, string | undefined>) {
  const sent: string[] = [];
  const fetch = async (token = "first") => token;
  for await (const page of pagesOf("/things", fetch, (token) => next[token])) sent.push(page);
  return sent;
}

test("a listing ends at a page whose token is missing or empty", async () => {
  expect(await tokensSent({ first: "a", a: "b" })).toEqual(["first", "a", "b"]);
  expect(await tokensSent({ first: "a", a: "" })).toEqual(["first", "a"]);
});

test("a listing whose tokens come round again is an error", async () => {
  await expect(tokensSent({ first: "a", a: "b", b: "a" })).rejects.toThrow("The pages of /things never end");
});
