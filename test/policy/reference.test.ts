import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { POLICY_PAGE, policyReference } from "../../scripts/policy-reference.ts";

test("the reference of policy files is what npm run docs writes", async () => {
  expect(await readFile(POLICY_PAGE, "utf8")).toBe(await policyReference());
});
