import { type Fact, pairOf } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { accountOf, type Grant } from "../../../platforms/lakeformation/declaration.ts";
import { type LakeContext, selectionOf } from "../../../platforms/lakeformation/model.ts";
import type { Entry } from "../../dialect.ts";
import { objectOf } from "./names.ts";
import { privilegeText } from "./privileges.ts";

/** What another account has shared with this one. It is listed here, and only its owner can change it. */
export function isShare(
  { principal, target }: Pick<Grant, "principal" | "target">,
  account: string,
): boolean {
  const isWholeAccount = principal === account || /^arn:[\w-]+:organizations:/.test(principal);
  return isWholeAccount && accountOf(target.catalog) !== account;
}

export function spell(
  held: Fact,
  { context: { holdings, account } }: Snapshot<LakeContext>,
): Entry | undefined {
  const holding = holdings.get(pairOf(held));
  if (!holding) return undefined;
  return {
    to: holding.principal,
    on: objectOf(holding.target, account),
    privilege: privilegeText({ name: held.name, over: selectionOf([held]) }),
    options: held.option ? { grantable: true } : undefined,
  };
}
