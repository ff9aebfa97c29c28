import { bulleted } from "../../engine/fault.ts";
import type { Goal } from "../../engine/goal.ts";
import { type Fact, fact, pairOf } from "../../engine/model.ts";
import type { Verdict } from "../../engine/platform.ts";
import { empowers, reaches, routesOf, standsFor } from "./access.ts";
import type { Declaration } from "./declaration.ts";
import { describe } from "./describe.ts";
import { type LakeContext, refsOf } from "./model.ts";
import { IAM_ALLOWED_PRINCIPALS, identityOf } from "./principals.ts";

/** An administrator can always grant again. Anybody else needs the grant option, to write and to see others' grants. */
export function guard(goal: Goal<LakeContext>, declared: readonly Declaration[]): Verdict {
  const { operators, region } = goal.live.context;
  const fallback = goal.removes.within({ only: ({ to }) => to.path.join() === IAM_ALLOWED_PRINCIPALS });
  if (fallback.length > 0) {
    return {
      kind: "refuse",
      reason: `Everybody who has no grant of their own would lose access. Grant to them first. It would revoke:${bulleted(describe(fallback))}`,
    };
  }

  const spelt = new Set(declared.map((each) => pairOf(refsOf(region, each))));
  const kept: Fact[] = [];
  let affected = false;
  for (const { arn } of operators.filter(({ standing }) => standing !== "admin")) {
    const going = goal.removes.within({
      only: (each) => empowers(each) && reaches(each.to.path.join(), arn),
    });
    const lost = going.filter(
      (each) => !routesOf(goal, arn, each.on).some((route) => standsFor(route, each)),
    );
    // What the whole account holds is never kept for one member's sake.
    if (lost.some((each) => spelt.has(pairOf(each)) || identityOf(each.to.path.join()) !== identityOf(arn))) {
      return {
        kind: "refuse",
        reason: `${arn} is not known to be a data lake administrator, and could not grant again after losing:${bulleted(describe(lost))}`,
      };
    }
    affected ||= going.length > 0;
    kept.push(...lost.flatMap((each) => [each, fact(each.on, each.to, each.name, { column: each.column })]));
  }
  if (kept.length === 0) return { kind: affected ? "safe" : "unaffected" };
  const reason = "The operator is not known to be a data lake administrator, and could not grant this again.";
  return { kind: "keep", facts: kept.filter((each) => goal.live.facts.has(each)), reason };
}
