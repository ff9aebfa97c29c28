import type { Fact } from "../engine/model.ts";
import type { UnitPlan } from "../engine/rollout/mandate.ts";
import type { Connected } from "./connection.ts";
import { linesOf, spelt, withoutExtensions, withoutImplied } from "./entries.ts";
import { objectText } from "./names.ts";
import type { PlannedChange } from "./report.ts";

/** What some plans change, in a policy's words and in the order of the principals. */
export function changesOf(
  units: readonly UnitPlan<unknown, unknown>[],
  connected: Connected,
): PlannedChange[] {
  const { target, site, platform } = connected;
  const changes = units.flatMap(({ goal, steps }): PlannedChange[] => {
    const { live } = goal;
    const lines = (action: PlannedChange["action"], facts: Iterable<Fact>): PlannedChange[] =>
      linesOf(
        (action === "revoke" ? withoutExtensions : withoutImplied)(spelt(site, facts, live), target.dialect),
        site,
      ).map(({ to, on, privileges, options }) => ({
        action,
        principal: to,
        object: objectText(on, target.dialect),
        privileges,
        options,
      }));
    const accounts = [...goal.edits.values()].map(({ action, ref, settings }): PlannedChange => {
      const account = site.spellAccount?.({
        ref,
        settings: { ...live.entities?.get(ref.key)?.settings, ...settings },
      });
      return {
        action: action === "create" ? "create" : "alter",
        principal: account?.name ?? platform.name(ref),
        object: account?.kind ?? ref.kind,
        privileges: [],
        options: action === "create" ? (account?.options ?? {}) : settings,
      };
    });
    const spoken = [
      ...accounts,
      ...lines("grant", goal.adds.within({ only: (fact) => !live.hides?.(fact) })),
      ...lines("resend", goal.adds.within({ only: (fact) => live.hides?.(fact) ?? false })),
      ...lines("revoke", goal.removes),
    ];
    if (spoken.length > 0 || steps.length === 0) return spoken;
    // Only what the server keeps by itself differs, such as a mask. A plan with steps is never shown as empty.
    const [first] = [...goal.adds, ...goal.removes];
    return first
      ? [
          {
            action: "alter",
            principal: platform.name(first.to),
            object: platform.name(first.on),
            privileges: [],
            options: {},
          },
        ]
      : [];
  });
  return changes.sort((a, b) => (a.principal === b.principal ? 0 : a.principal < b.principal ? -1 : 1));
}
