/** The simulated workspace and the generated permissions, for either door. */
import { databricksLogins, startDatabricks } from "../src/sandbox/databricks/index.ts";
import type { Workspace } from "./databricks-stage.ts";
import type { Phase, Point } from "./frame/case.ts";
import { pick, times } from "./frame/random.ts";

export interface Permission {
  readonly job: string;
  readonly group: string;
  readonly level: string;
}

export const OWNER = databricksLogins.user.principal;

/** "objects" has a job for each permission, and "principals" has twenty groups on each job. */
export function permissionsAt({ size, shape }: Point, phase: Phase): Permission[] {
  const groupsPerJob = shape === "objects" ? 1 : 20;
  return times(phase === "empty" ? 0 : size, (index) => ({
    job: String(1000 + Math.floor(index / groupsPerJob)),
    group: `team-${index % 20}`,
    level:
      phase === "changed" && index === 0 ? "CAN_MANAGE" : pick(["CAN_VIEW", "CAN_MANAGE_RUN"], `${index}`),
  }));
}

export function lineOf({ job, group, level }: Permission): string {
  return `${job} ${group} ${level}`;
}

export async function serve(point: Point): Promise<Workspace> {
  const { env, handle, requests } = await startDatabricks({ latencyMs: point.delayMs });
  const all = permissionsAt(point, "applied");
  for (const name of new Set(all.map(({ group }) => group))) handle.addPrincipal({ kind: "group", name });
  const jobs = [...new Set(all.map(({ job }) => job))].map((id) =>
    handle.addObject({ type: "jobs", id, creator: OWNER }),
  );
  return {
    env: () => env,
    hold(phase) {
      for (const job of jobs) handle.setPermissions(job, { [OWNER]: "IS_OWNER" });
      for (const { job: id, group, level } of permissionsAt(point, phase)) {
        const job = { type: "jobs", id } as const;
        handle.setPermissions(job, { ...handle.permissions(job), [group]: level });
      }
    },
    held: () =>
      jobs.flatMap((job) =>
        Object.entries(handle.permissions(job))
          .filter(([name]) => name !== OWNER)
          .map(([group, level]) => lineOf({ job: job.id, group, level })),
      ),
    requests: () => requests.length,
  };
}
