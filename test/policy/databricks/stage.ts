import type { TestContext } from "vitest";
import type { DatabricksSimulator } from "../../../src/sandbox/databricks/index.ts";
import type { PolicyStage } from "../../conformance/policy-stage.ts";
import { databricksStage } from "../../platforms/databricks/stage.ts";
import { USER } from "../../platforms/databricks/support.ts";
import { venueOf } from "../../platforms/databricks/venue.ts";

export async function databricksPolicyStage(
  context: TestContext,
  server: DatabricksSimulator,
): Promise<PolicyStage> {
  const stage = await databricksStage(context, venueOf(server));
  const on = { directory: "/Stage/main" };
  return {
    stage,
    platform: "databricks",
    owns: { objects: [on] },
    selection: { objects: ["directory:/Stage/main"] },
    line: (grant) => ({ to: stage.label(grant), on, privileges: ["CAN_READ"] }),
    respelt: (grant) => ({
      to: [` group:${stage.label(grant)} `],
      on: "Directory: /Workspace/Stage/main/",
      privileges: ["can read"],
    }),
    async refusedLine() {
      const { id } = server.handle.addObject({ type: "notebooks", name: "/Stage/main/frozen" });
      server.mishaps.inject(
        { kind: "status", status: 400 },
        { when: ({ method, url }) => method !== "GET" && url.endsWith(`/${id}`) },
      );
      return {
        to: stage.label("second"),
        on: { notebook: "/Stage/main/frozen" },
        privileges: ["CAN_RUN"],
      };
    },
    object: "directory:/Stage/main",
    principal: stage.label("first"),
    soleRoute: { owns: { objects: [on] }, demoting: { to: USER, on, privileges: ["CAN_EDIT"] } },
  };
}
