/** An endpoint that serves less than the sandbox does, as an emulator or a strict IAM policy may. */
import { describe, expect, type TestContext, test } from "vitest";
import { PRODUCER } from "../../../src/sandbox/lakeformation/index.ts";
import { htmlPage, serve } from "../../../src/sandbox/serve.ts";
import { door } from "../../conformance/policy.ts";
import { converge, stack } from "../../support/stack.ts";
import { ANALYST, columns, connecting, EVENTS, grant, policy, rig } from "./support.ts";

type Override = (operation: string, input: string) => Response | undefined;

const BLOCKS = {
  table: grant(["DESCRIBE", "SELECT"], EVENTS),
  columns: grant(["SELECT"], columns({ column_names: ["id"] })),
  local: grant(["SELECT"], policy("TABLE", { tier: ["gold"] })),
  shared: grant(["SELECT"], policy("TABLE", { domain: ["sales"] }, PRODUCER)),
};

async function behind(context: TestContext, override: Override) {
  const world = await rig(context);
  const front = await serve({
    async fetch(request) {
      const [{ pathname }, body] = [new URL(request.url), await request.text()];
      const { method, headers } = request;
      return override(pathname.slice(1), body) ?? fetch(world.lake.url + pathname, { method, headers, body });
    },
  });
  context.onTestFinished(() => front.close());
  const endpoints = [{ lakeformation: front.url, sts: world.lake.url, glue: world.lake.url }];
  const options = connecting(world.lake, undefined, { endpoints, max_retries: 1 });
  return { ...world, options, tf: stack(options) };
}

function onlyEssentials(refusal: () => Response): Override {
  return (operation, input) =>
    /^(Grant|Revoke|List)Permissions$/.test(operation) && !input.includes('"ResourceType":"LF_TAG_POLICY')
      ? undefined
      : refusal();
}

function underFilters(answer: () => Response): Override {
  return (operation, input) =>
    operation === "ListPermissions" && input.includes('"Resource') ? answer() : undefined;
}

describe.concurrent("a sparse service", () => {
  test.for<[string, Override]>([
    ["answers other calls with a web page", onlyEssentials(() => htmlPage(404))],
    ["answers them with 500", onlyEssentials(() => Response.json({}, { status: 500 }))],
    ["answers them with an empty 501", onlyEssentials(() => new Response(null, { status: 501 }))],
    ["lists nothing under a filter", underFilters(() => Response.json({}))],
    [
      "fails a batch without naming an entry",
      (operation) => (operation.startsWith("Batch") ? Response.json({ Failures: [{}] }) : undefined),
    ],
    ["fails under a filter", underFilters(() => htmlPage(500))],
  ])("that %s is granted to, shows drift and is emptied", async ([, override], context) => {
    const { lake, tf, stored } = await behind(context, override);
    expect((await converge(tf, BLOCKS)).warnings).toEqual([]);
    expect(stored()).toHaveLength(4);
    for (const held of stored().filter(({ resource }) => resource.Table)) lake.console.revoke(held);
    expect((await converge(tf, BLOCKS)).changes).toEqual({ table: "update" });
    await converge(tf, {});
    expect(stored()).toEqual([]);
  });

  test("is not believed where a listing that never showed a grant lacks it after a revoke", async (context) => {
    let revoked = false;
    const { lake, tf, stored } = await behind(context, (operation, input) => {
      revoked ||= operation.includes("Revoke");
      const byResource = operation === "ListPermissions" && input.includes('"Resource"');
      return byResource ? (revoked ? Response.json({}) : htmlPage(500)) : undefined;
    });
    await converge(tf, { main: BLOCKS.table });
    await converge(tf, {});
    expect(stored()).toEqual([]);
    // The empty answers never reach the lake, so this is the look elsewhere.
    expect(lake.calls.at(-1)?.operation).toBe("ListPermissions");
  });

  test("serves a policy, whose plan says what could not be listed", async (context) => {
    const { options, stored } = await behind(
      context,
      onlyEssentials(() => htmlPage(404)),
    );
    const file = door("lakeformation", { principals: ["analyst"] }, options);
    const lines = [{ to: ANALYST, on: { tagged_tables: "tier=gold" }, privileges: ["SELECT"] }];
    expect(JSON.stringify((await file.plan(lines)).warnings)).toContain("cannot be listed by type");
    await file.converge(lines);
    expect(stored()).toHaveLength(1);
  });

  test("needs no STS where IAM denies all but granting, revoking and listing", async (context) => {
    const { lake, tf, stored, deny } = await rig(context);
    deny("GetDataLakePrincipal", "GetDataLakeSettings");
    await converge(tf, { main: BLOCKS.table });
    expect(stored()).toHaveLength(1);
    expect(lake.calls.filter(({ service }) => service === "sts")).toEqual([]);
  });
});
