/** Previews a block's change while planning, and turns what that finds into warnings and errors. */

import type { Change } from "../../engine/change.ts";
import { FactSet } from "../../engine/fact-set.ts";
import { type Fault, isFault } from "../../engine/fault.ts";
import type { Fact } from "../../engine/model.ts";
import type { Preview } from "../../engine/outcome.ts";
import { type Context, changeOf, engineOf, type Transition } from "./context.ts";
import type { Diagnostics } from "./diagnostics.ts";
import { unlistedRemovals, unreadYet } from "./notices.ts";

/** A newcomer to a scope revokes only what another block's state shows, which the plan lists already. */
export function guardedChange(context: Context, transition: Transition): Change<unknown> {
  const { resource, siblings } = context;
  const change = changeOf(context, transition);
  if (resource.overwrites || (transition.prior && !transition.moved)) return change;
  return { ...change, mayRevoke: (fact) => siblings.isHeld(fact) || siblings.isGoing(fact) };
}

/** A preview, or nothing where the platform is out of reach for now, as when this same run creates it. */
export async function previewIfReadable(
  context: Context,
  change: Change<unknown>,
  diagnostics: Diagnostics,
): Promise<Preview<unknown> | undefined> {
  const { connections, resource } = context;
  if (!connections.isKnown(resource.platform)) {
    warnOfUnread(context, diagnostics, "The provider's configuration is not known until the apply.");
    return undefined;
  }
  try {
    return await (await engineOf(context)).preview(change);
  } catch (error) {
    if (!isFault(error, "unreachable")) throw error;
    diagnostics.warn(unreadYet(error.message));
    return undefined;
  }
}

/** Without a refresh, a state shows only what was last applied, and not what has been granted by hand since. */
export async function noteUnrefreshed(context: Context, stored: unknown): Promise<void> {
  const { claim, owned, removes } = await (await engineOf(context)).preview({
    after: stored,
    allowLockout: true,
  });
  const extras = new FactSet(removes);
  context.siblings.noteHeld(
    claim,
    owned.filter((fact) => !extras.has(fact)),
  );
}

/** Only a block that overwrites can revoke more than Terraform's plan shows. */
export function warnOfUnread({ resource }: Context, diagnostics: Diagnostics, reason: string): void {
  if (resource.overwrites) diagnostics.warn(unreadYet(reason));
}

/**
 * Throws a preview's refusal, unless the same run may yet lift it: another block may create what is
 * missing, or destroy what is in the way. The apply checks again in any case.
 */
export async function enforce(
  context: Context,
  change: Change<unknown>,
  { refusal, claim }: Preview<unknown>,
  diagnostics: Diagnostics,
): Promise<void> {
  const { resource, rollCall, siblings } = context;
  if (!refusal || refusal.kind === "missing-grantee") return;
  if (refusal.kind === "missing-object") return warnOfUnread(context, diagnostics, refusal.message);
  if (refusal.kind === "holds-data" && resource.holdsResources) return;
  if (refusal.kind !== "exists" && refusal.kind !== "extras") throw refusal;

  const heardAll = await rollCall.hearAll();
  if (refusal.kind === "exists" && claim.entity && siblings.isHeld(claim.entity.ref)) return;
  const standing: Fault | undefined = (await (await engineOf(context)).preview(change)).refusal;
  if (standing?.kind !== refusal.kind) return;
  if (heardAll) throw standing;
  diagnostics.warn(standing);
}

/** Names the revokes that Terraform's own plan does not show, as no state lists them. */
export async function nameUnlisted(
  context: Context,
  removes: readonly Fact[],
  stage: "planned" | "applied",
  diagnostics: Diagnostics,
): Promise<void> {
  const unlisted = removes.filter((fact) => !context.siblings.isHeld(fact));
  if (unlisted.length > 0)
    diagnostics.warn(unlistedRemovals(await describe(context, unlisted), stage === "applied"));
}

export async function describe(context: Context, facts: readonly Fact[]): Promise<string[]> {
  return (await engineOf(context)).platform.describe(facts);
}
