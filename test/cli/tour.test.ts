import { expect, test } from "vitest";
import { tour } from "../../scripts/demo/tour.ts";
import { built, tempFolder } from "../support/terraform.ts";

test("the tour of npm start shows drift, a route, a refused lock-out and an empty plan", async () => {
  const said: string[] = [];
  await tour((await built()).cli, await tempFolder(), (text) => said.push(text));
  const output = (command: string) => said.filter((text) => text.startsWith(`$ grantwise ${command}`));
  const [first, drifted, last] = output("plan");
  expect(first).toMatch(/Plan: [1-9]\d* to grant/);
  expect(drifted).toMatch(/- table:main\.sales\.orders +MODIFY/);
  expect(output("who-can")[0]).toMatch(/analyst@example\.com .*group analysts +SELECT/);
  expect(output("apply -f lock-out.yaml")[0]).toContain("would lock the operator out");
  expect(last).toContain("No changes.");
});
