/** The simulated metastore and the generated grants, for either door. */
import { startDatabricks } from "../src/sandbox/databricks/index.ts";
import type { Workspace } from "./databricks-stage.ts";
import type { Phase, Point } from "./frame/case.ts";
import { pick, times } from "./frame/random.ts";

export interface Grant {
  readonly schema: string;
  readonly group: string;
  readonly privileges: readonly string[];
}

const GROUPS_PER_SCHEMA = 20;

/** In the catalog `finance`, which the operator manages through a group and does not own. */
export function grantsAt({ size }: Point, phase: Phase): Grant[] {
  return times(phase === "empty" ? 0 : size, (index) => {
    const sets: [string[], ...string[][]] = [["USE_SCHEMA"], ["USE_SCHEMA", "SELECT"], ["ALL_PRIVILEGES"]];
    const extra = phase === "changed" && index === 0 ? ["MODIFY"] : [];
    return {
      schema: `finance.s${Math.floor(index / GROUPS_PER_SCHEMA)}`,
      group: `team-${index % GROUPS_PER_SCHEMA}`,
      privileges: [...pick(sets, `${index}`), ...extra],
    };
  });
}

export function linesOf({ schema, group, privileges }: Grant): string[] {
  return privileges.map((privilege) => `${schema} ${group} ${privilege}`);
}

export async function serve(point: Point): Promise<Workspace> {
  const { env, handle, requests } = await startDatabricks({ latencyMs: point.delayMs });
  const all = grantsAt(point, "applied");
  const on = (name: string): { type: "schema"; name: string } => ({ type: "schema", name });
  const schemas = [...new Set(all.map(({ schema }) => schema))];
  for (const name of new Set(all.map(({ group }) => group))) handle.addPrincipal({ kind: "group", name });
  for (const schema of schemas) handle.addSecurable(on(schema));
  return {
    env: () => env,
    hold(phase) {
      for (const schema of schemas) handle.setGrants(on(schema), {});
      for (const { schema, group, privileges } of grantsAt(point, phase))
        handle.setGrant(on(schema), group, privileges);
    },
    held: () =>
      schemas.flatMap((schema) =>
        Object.entries(handle.grants(on(schema))).flatMap(([group, privileges]) =>
          linesOf({ schema, group, privileges }),
        ),
      ),
    requests: () => requests.length,
  };
}
