import { sortedUnique } from "../../../engine/collections.ts";
import { actsAs, holds, type Identity } from "../../../platforms/unity-catalog/access.ts";
import type { Listed } from "../../../platforms/unity-catalog/client.ts";
import { securableName } from "../../../platforms/unity-catalog/describe.ts";
import type { Inventory } from "../../../platforms/unity-catalog/inventory.ts";
import { spellingOf } from "../../../platforms/unity-catalog/model.ts";
import { BROWSE, USE_SCHEMA } from "../../../platforms/unity-catalog/privileges.ts";
import {
  containersOf,
  type Securable,
  type SecurableType,
} from "../../../platforms/unity-catalog/securables.ts";
import { isLiteral, literalOf, objectOf as namedBy, type Selector, selects } from "../../names.ts";
import { objectOf, securableOf } from "./names.ts";

const NAMES_SHOWN = 5;

/** One workspace's view of its metastore. */
export interface Workspace {
  readonly inventory: Inventory;
  readonly metastore: Securable;
  readonly caller: Identity;
}

export interface Survey {
  readonly securables: readonly Listed[];
  readonly unseen: readonly string[];
}

/** The live securables that a selector matches. Only the containers that it can match are listed. */
export async function matching(workspace: Workspace, selector: Selector): Promise<readonly Listed[]> {
  const { kind, path } = selector;
  if (kind === "metastore") return [workspace.metastore];
  const above = { kind: path.length === 3 ? "schema" : "catalog", path: path.slice(0, -1) };
  const containers = path.length === 1 ? [undefined] : await named(workspace, above);
  const lists = containers.map((container) => workspace.inventory.list(kind as SecurableType, container));
  return (await Promise.all(lists)).flat().filter((each) => selects(selector, objectOf(each)));
}

/** The same, where a plain name is taken at its word: a listing may hide it, and a read will tell. */
async function named(workspace: Workspace, selector: Selector): Promise<readonly Listed[]> {
  return isLiteral(selector)
    ? [securableOf(namedBy(selector), workspace.metastore)]
    : matching(workspace, selector);
}

/** What some selectors match, with all that lies in it. */
export async function surveyObjects(workspace: Workspace, selectors: readonly Selector[]): Promise<Survey> {
  const roots = (await Promise.all(selectors.map((selector) => named(workspace, selector)))).flat();
  const contents = await Promise.all(roots.map((root) => workspace.inventory.contents(root)));
  const securables = [...roots, ...contents.flat()];
  const searched = selectors.flatMap(({ path: [first, second] }): Securable[] => {
    const name = first && literalOf(first);
    if (first && name === undefined) return [workspace.metastore];
    return name && second && second.length > 1 ? [{ type: "catalog", name }] : [];
  });
  return { securables, unseen: await unlisted(workspace, [...searched, ...securables]) };
}

export async function surveyAll(workspace: Workspace): Promise<Survey> {
  const securables = [workspace.metastore, ...(await workspace.inventory.contents())];
  return { securables, unseen: await unlisted(workspace, securables) };
}

/** Listings leave out what the caller may not see, with no sign of that. */
async function unlisted(workspace: Workspace, containers: readonly Securable[]): Promise<string[]> {
  const { inventory, metastore, caller } = workspace;
  const showsAll = async (container: Securable): Promise<boolean> => {
    if (container.type === "metastore") return inventory.seesAll(metastore);
    const live = container.type === "catalog" ? await inventory.grants(container) : undefined;
    // Where the grants are hidden too, that is said in its place.
    if (!live || live.absent || live.partial) return true;
    if ([USE_SCHEMA, BROWSE].some((privilege) => holds(caller, privilege, [live.facts]))) return true;
    const owner = await live.context.owner();
    // A caller that sees the grants and is given nothing by them does so through a group that is not reported.
    const isExplained = live.facts.within({}).some(({ to }) => actsAs(caller, to));
    return actsAs(caller, owner) || !isExplained || inventory.seesAll(metastore);
  };
  const verdicts = await Promise.all(containers.map(showsAll));
  const short = [
    ...containers.filter((_, index) => !verdicts[index]),
    ...[...inventory.closed].map((container) => container ?? metastore),
  ];
  if (short.length === 0) return [];
  return [
    `${spellingOf(caller.self)} is not shown all that is in ${some(short)}. ` +
      "A metastore admin is, and so is whoever manages a catalog and holds USE_SCHEMA on it.",
  ];
}

/** Splits off those whose grants the caller cannot see in full. Inside what it does see, nothing is read. */
export async function inspectable(workspace: Workspace, { securables, unseen }: Survey): Promise<Survey> {
  const { inventory } = workspace;
  const isSeen = async (securable: Securable): Promise<boolean> => {
    for (const container of containersOf(securable).reverse()) {
      if (await inventory.seesAll(container)) return true;
    }
    return inventory.seesAll(securable);
  };
  const verdicts = await Promise.all(securables.map(isSeen));
  const hidden = securables.filter((_, index) => !verdicts[index]);
  return {
    securables: securables.filter((_, index) => verdicts[index]),
    unseen: [...unseen, ...hiddenGrants(workspace, hidden)],
  };
}

export function hiddenGrants({ caller }: Workspace, hidden: readonly Securable[]): string[] {
  if (hidden.length === 0) return [];
  return [
    `${spellingOf(caller.self)} may be unable to see the grants of others on ${some(hidden)}. ` +
      "That takes ownership, or MANAGE or READ_METADATA with USE_CATALOG and USE_SCHEMA on the way.",
  ];
}

function some(securables: readonly Securable[]): string {
  const names = sortedUnique(securables.map(securableName));
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  return names.slice(0, NAMES_SHOWN).join(", ") + more;
}
