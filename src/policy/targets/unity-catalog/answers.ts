import type { Directory } from "../../../connect/databricks/directory.ts";
import { getOrCreate, uniqueBy } from "../../../engine/collections.ts";
import { FactSet } from "../../../engine/fact-set.ts";
import { Fault } from "../../../engine/fault.ts";
import type { Ref } from "../../../engine/model.ts";
import { gives } from "../../../platforms/unity-catalog/access.ts";
import type { Listed } from "../../../platforms/unity-catalog/client.ts";
import { securableName } from "../../../platforms/unity-catalog/describe.ts";
import { securableRef, unitOf } from "../../../platforms/unity-catalog/model.ts";
import { canonicalPrivilege, MANAGE } from "../../../platforms/unity-catalog/privileges.ts";
import { type Actor, type Holding, type Level, Routes } from "../../../platforms/unity-catalog/routes.ts";
import {
  containersOf,
  SECURABLE_TYPES,
  type Securable,
} from "../../../platforms/unity-catalog/securables.ts";
import type { Answer, Reach, Route } from "../../dialect.ts";
import { isLiteral, selectorOf } from "../../names.ts";
import { suggestion } from "../../suggest.ts";
import { objectOf, principalOf, securableOf } from "./names.ts";
import { hiddenGrants, surveyAll, surveyObjects, type Workspace } from "./survey.ts";

const NOT_FOLLOWED =
  "Whoever holds MANAGE can grant itself the rest. Views, shares and functions that lead to an object are not " +
  "followed, and nor are row filters, masks and workspace bindings.";
const NOT_LISTED =
  "Pipelines, and model and MCP services, are read only if owns names them. Clean rooms, providers, secrets and " +
  "external metadata are not read.";

export async function whoCan(
  workspace: Workspace,
  directory: Directory,
  object: Ref,
  privilege: string | undefined,
): Promise<Answer> {
  const { inventory, metastore } = workspace;
  const securable = securableOf(object, metastore);
  const live = await inventory.grants(securable);
  if (live?.absent) return { routes: [], unseen: [`There is no ${securableName(securable)}.`] };

  const survey = await surveyObjects(workspace, [selectorOf(object)]);
  const containers = containersOf(securable);
  const above = securable.type === "metastore" ? [] : [...containers, metastore];
  const read = [...survey.securables, ...containers];
  const hidden = await hiddenAmong(workspace, read);
  const inherited = hidden.length > 0 && containers.length > 0 ? await live?.context.inherited() : undefined;
  const levels = (await levelsOf(workspace, [...survey.securables, ...above])).map((level) => {
    const shown = inherited?.within({ on: securableRef(level.securable) }) ?? [];
    return { ...level, facts: new FactSet([...level.facts.within({}), ...shown]) };
  });

  const model = new Routes(levels, directory);
  const isAsked = privilegeFilter(securable, privilege, levels);
  const routesAt = (at: Securable, holdings: readonly Holding[]): Route[] =>
    holdings
      .filter(isAsked)
      .flatMap((holding) => model.actors(holding.holder).map((actor) => routeOf(model, actor, holding, at)));
  return {
    routes: [
      ...above.flatMap((each) => routesAt(securable, model.passedDown(each, securable))),
      ...survey.securables.flatMap((each) => routesAt(each, model.direct(each))),
    ],
    unseen: [...survey.unseen, ...hiddenGrants(workspace, hidden), ...unseenIn(directory)],
    notes: [NOT_FOLLOWED],
  };
}

export async function access(
  workspace: Workspace,
  directory: Directory,
  matches: (principal: string) => boolean,
  reach: readonly Reach[],
): Promise<Answer> {
  const all = await surveyAll(workspace);
  const named = await surveyObjects(
    workspace,
    reach.flatMap(({ objects = [] }) => objects).filter(isLiteral),
  );
  const securables = uniqueBy([...all.securables, ...named.securables], unitOf);
  const model = new Routes(await levelsOf(workspace, securables), directory);
  const known = new Map<string, readonly Actor[]>();
  const actors = (holder: Ref): readonly Actor[] =>
    getOrCreate(known, holder.key, () =>
      model.actors(holder).filter(({ principal }) => matches(principalOf(principal))),
    );
  const routes = securables
    .flatMap((each) => model.direct(each))
    .flatMap((holding) => actors(holding.holder).map((actor) => routeOf(model, actor, holding, holding.on)));
  const isNobody =
    routes.length === 0 && !directory.unseen && !directory.principals.some(({ name }) => matches(name));
  const hidden = await hiddenAmong(workspace, securables);
  return {
    routes,
    unseen: [...all.unseen, ...hiddenGrants(workspace, hidden), ...unseenIn(directory)],
    notes: [isNobody ? "The account has no principal of that name." : NOT_FOLLOWED, NOT_LISTED],
  };
}

function unseenIn({ unseen }: Directory): string[] {
  return unseen ? [unseen] : [];
}

async function hiddenAmong({ inventory }: Workspace, securables: readonly Securable[]): Promise<Securable[]> {
  const verdicts = await Promise.all(securables.map((each) => inventory.seesAll(each)));
  return securables.filter((_, index) => !verdicts[index]);
}

function levelsOf({ inventory }: Workspace, securables: readonly Listed[]): Promise<Level[]> {
  return Promise.all(
    securables.map(async (securable) => {
      const facts = (await inventory.grants(securable))?.facts ?? new FactSet();
      return { securable, facts, owner: securable.owner ?? (await inventory.owner(securable)) };
    }),
  );
}

function routeOf(
  model: Routes,
  { principal, groups, active }: Actor,
  holding: Holding,
  at: Securable,
): Route {
  const { holder, privilege, on, isOwner } = holding;
  const needs = model.needs(principal, holding, at);
  const limit = needs.length > 0 ? `needs ${needs.join(" and ")}` : undefined;
  return {
    principal: principalOf(principal),
    privilege,
    on: objectOf(on),
    via: [...groups.map((group) => `group ${group}`), ...(isOwner ? ["owner"] : [])],
    condition: active ? limit : "cannot log in",
    holder: isOwner ? undefined : principalOf(holder),
  };
}

/** A slip must not read as "nobody can". The vendor's list is open, so one that is granted here counts as known. */
function privilegeFilter(
  securable: Securable,
  text: string | undefined,
  levels: readonly Level[],
): (holding: Holding) => boolean {
  if (text === undefined) return () => true;
  const asked = canonicalPrivilege(text);
  const listed = SECURABLE_TYPES[securable.type].privileges;
  const known = [MANAGE, ...(listed ?? [asked])];
  const isNew = !SECURABLE_TYPES.catalog.privileges?.includes(asked);
  const isGranted = levels.some(({ facts }) => facts.within({}).some(({ name }) => name === asked));
  if (!known.includes(asked) && !(isNew && isGranted)) {
    throw new Fault(
      `${JSON.stringify(text)} is not a privilege on ${securableName(securable)}`,
      suggestion(asked, [...new Set(known)]),
    );
  }
  // ALL_PRIVILEGES on a volume inside a schema gives no SELECT.
  const appliesOn = ({ type }: Securable): boolean =>
    !known.includes(asked) || asked === MANAGE || (SECURABLE_TYPES[type].privileges?.includes(asked) ?? true);
  return ({ privilege, on }) => privilege === asked || (gives(privilege, asked) && appliesOn(on));
}
