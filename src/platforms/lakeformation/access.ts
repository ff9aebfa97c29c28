import type { Facts } from "../../engine/fact-set.ts";
import { type Fact, type Ref, ref } from "../../engine/model.ts";
import { accountIn, everyoneIn, identityOf } from "./principals.ts";
import { ALL } from "./privileges.ts";

/** Whether what is granted to `grantee` reaches a role, its sessions or a user. */
export function reaches(grantee: string, arn: string): boolean {
  return identityOf(grantee) === identityOf(arn) || grantee === everyoneIn(accountIn(arn));
}

/** The target whose grants apply to this one too. */
export function widerThan({ kind, path }: Ref): Ref[] {
  return kind === "table" ? [ref("all-tables", ...path.slice(0, -1))] : [];
}

/** The stored grants by which an identity holds something on a target. Tag policies are not evaluated. */
export function routesOf(facts: Facts, arn: string, target: Ref): Fact[] {
  return [target, ...widerThan(target)].flatMap((on) =>
    facts.within({ on, only: ({ to }) => reaches(to.path.join(), arn) }),
  );
}

/** Whether a fact lets its holder grant: it is a grant option, or the right to grant by tags. */
export function empowers({ name, option }: Fact): boolean {
  return option === true || name === "GRANT_WITH_LF_TAG_EXPRESSION";
}

/** Whether `route` gives all that `needed` does. */
export function standsFor(route: Fact, needed: Fact): boolean {
  return (
    route.option === needed.option &&
    [needed.name, ALL].includes(route.name) &&
    [needed.column, "*", undefined].includes(route.column)
  );
}
