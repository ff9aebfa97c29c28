import fc from "fast-check";
import { expect, test } from "vitest";
import { OBJECT_TYPES } from "../../../src/platforms/databricks/object-types.ts";
import { starterObjects } from "../../../src/sandbox/databricks/index.ts";
import { CLUSTER, ETL, setUp, USER } from "../../platforms/databricks/support.ts";
import { cli, workspace } from "../../support/terraform.ts";
import { target } from "./support.ts";

const ODD = [
  "007",
  "no",
  "a*b",
  "a\\",
  " padded ",
  "a.b: c",
  "ops@example.com",
  "group:x",
  "user:y",
  "42",
  "é#",
];
const TYPES = Object.values(starterObjects).map(({ type }) => type);

test.each([1, 2, 3])(
  "an import of random access plans empty, and owns all that it lists (seed %i)",
  async (seed) => {
    const switches = { pages: (["full", "short", "empty"] as const)[seed - 1] };
    const { policy, handle } = await target({ principals: ["*"] }, { switches });
    for (const name of ODD) handle.addPrincipal({ kind: "group", name });
    const spec = fc.record({
      type: fc.constantFrom(...TYPES, "jobs", "jobs", "jobs"),
      name: fc.constantFrom(...ODD),
      entries: fc.array(fc.tuple(fc.constantFrom(...ODD, ETL, "users"), fc.nat()), {
        minLength: 1,
        maxLength: 3,
      }),
    });
    const objects = fc.sample(spec, { seed, numRuns: 25 }).map(({ type, name, entries }, index) => {
      const levels = OBJECT_TYPES[type].levels.filter((level) => level !== "IS_OWNER");
      const permissions = Object.fromEntries(entries.map(([to, pick]) => [to, levels[pick % levels.length]]));
      const isPath = starterObjects[type].name.startsWith("/");
      const unique = type === "registered-models" ? name + index : name;
      return handle.addObject({
        type,
        name: isPath ? `/R/${index}/${name}` : unique,
        creator: USER,
        permissions,
      });
    });

    const imported = await policy.import();
    expect(JSON.stringify(imported)).not.toContain('/Shared"');
    await policy.expectSettled(imported);
    await policy.converge({ ...imported, grants: [] }, { maxRevokes: 1000 });
    const left = objects.flatMap((object) => Object.keys(handle.permissions(object)));
    // `users` is built in, so no import owns it unasked.
    expect(new Set(left)).toEqual(new Set([USER, "users"]));
  },
);

test("what import prints as HCL is imported by Terraform with no change", async () => {
  const { server, handle } = await setUp({ login: "admin" });
  handle.setPermissions(CLUSTER, { analysts: "CAN_RESTART", [ETL]: "CAN_MANAGE" });
  const { env } = server;
  const { stdout, stderr } = await cli(["import", "--platform", "databricks", "--format", "hcl"], { env });
  expect(stderr).toBe("");
  // Of the starting objects, only the cluster policy has no entry.
  const count = Object.keys(starterObjects).length;
  expect(stdout.match(/^resource /gm)?.length).toBeGreaterThanOrEqual(count - 1);
  const tf = await workspace({ env });
  await tf.write(stdout);
  expect((await tf.run("plan", "-no-color")).output).toMatch(
    /\d+ to import, 0 to add, 0 to change, 0 to destroy/,
  );
});

test("the sample policy applies to the sandbox", async () => {
  const { server, handle } = await setUp();
  const run = (...args: string[]) =>
    cli([...args, "-f", "examples/policy/databricks.yaml"], { env: server.env, cwd: "." });
  expect(await run("apply", "--auto-approve")).toMatchObject({ code: 0 });
  expect(handle.permissions(CLUSTER)).toMatchObject({ analysts: "CAN_ATTACH_TO" });
});
