import type { Directory, Principal } from "../../../connect/databricks/directory.ts";
import { unlessRefused } from "../../../connect/databricks/errors.ts";
import { getOrCreate } from "../../../engine/collections.ts";
import { type Ref, ref } from "../../../engine/model.ts";
import type { Snapshot } from "../../../engine/platform.ts";
import { type Route as Held, routesTo } from "../../../platforms/databricks/access.ts";
import { canonicalLevel, levelFault } from "../../../platforms/databricks/declaration.ts";
import { ROOT } from "../../../platforms/databricks/inventory.ts";
import {
  type AclContext,
  ADMINS,
  group,
  isBuiltIn,
  login,
  parseId,
  spellingOf,
  typeOf,
} from "../../../platforms/databricks/model.ts";
import { MANAGE } from "../../../platforms/databricks/object-types.ts";
import type { Answer, Route } from "../../dialect.ts";
import { selectorOf } from "../../names.ts";
import { isInTree, type LiveRef, treeRef } from "./names.ts";
import { prefixed, principalText } from "./principals.ts";
import type { Objects } from "./survey.ts";

type Live = Snapshot<AclContext>;
type Source = Omit<Route, "principal">;

const NOT_FOLLOWED =
  "What a job, a pipeline or a dashboard does as its owner or its run-as identity is not followed.";

export function refOf({ kind, name }: Principal): Ref {
  return kind === "group" ? group(name) : login(name);
}

/** Gives an entry's route for its holder, and for everybody in it. */
function spreading(directory: Directory): (to: Ref, source: Source) => Route[] {
  const inactive = new Set(
    directory.principals.filter(({ active }) => !active).map((each) => refOf(each).key),
  );
  const route = (to: Ref, source: Source, groups: readonly string[]): Route => ({
    ...source,
    principal: principalText(to),
    via: [...groups.map((name) => `group ${name}`), ...source.via],
    condition: inactive.has(to.key) ? "the account is deactivated" : undefined,
  });
  return (to, source) => [
    route(to, source, []),
    ...(to.kind === "group" ? directory.membersOf(spellingOf(to)) : []).map(({ member, via }) =>
      route(refOf(member), source, via),
    ),
  ];
}

export async function whoCan(
  on: LiveRef,
  privilege: string | undefined,
  { facts, context, absent }: Live,
  objects: Objects,
  directory: Directory,
): Promise<Answer> {
  if (absent) throw absent;
  // A slip in the level must not read as "nobody can".
  const slip = privilege === undefined ? undefined : levelFault(on.found.segment, privilege);
  if (slip) throw slip;
  const level = privilege === undefined ? undefined : canonicalLevel(typeOf(on.found), privilege);
  // An inherited entry names its folder by id, so the folders above are looked up.
  const above = isInTree(on.kind) ? on.path.map((_, depth) => on.path.slice(0, depth)) : [];
  await Promise.all(
    above.map((path) => unlessRefused(objects.matching(selectorOf(ref("directory", ...path))))),
  );

  const sourcesOf = ({ to, level: privilege, from }: Held): Source[] => {
    const holder = principalText(to);
    if (isBuiltIn(on.found, { to })) return [{ on, privilege, via: ["workspace admin"] }];
    if (from.length === 0) return [{ on, privilege, via: [], holder }];
    return from.map((id) => {
      const parent = parseId(
        id.replace(/^\/directories\/$/, "$&0").replace(/^\/registered-models\/$/, "$&root"),
      );
      const known = parent && objects.known(parent);
      return known
        ? { on: known, privilege, via: ["inherited"], holder }
        : { on, privilege, via: [`inherited from ${id}`] };
    });
  };
  const spread = spreading(directory);
  return {
    routes: routesTo(level, facts, context).flatMap((held) =>
      sourcesOf(held).flatMap((source) => spread(held.to, source)),
    ),
    unseen: directory.unseen ? [directory.unseen] : [],
    notes: [NOT_FOLLOWED],
  };
}

/** An entry on a folder is listed once, and stands for all that is in it. */
export function access(
  lives: readonly Live[],
  matches: (principal: string) => boolean,
  objects: Objects,
  directory: Directory,
): Answer {
  const isAsked = (principal: Ref): boolean =>
    matches(principalText(principal)) || matches(prefixed(principal));
  const asked = new Set(directory.principals.filter((each) => isAsked(refOf(each))));
  const members = new Map<string, ReturnType<Directory["membersOf"]>>();
  const spread = spreading({
    ...directory,
    membersOf: (name) =>
      getOrCreate(members, name, () => directory.membersOf(name).filter(({ member }) => asked.has(member))),
  });
  const reaching = (to: Ref, source: Source): Route[] => spread(to, source).slice(isAsked(to) ? 0 : 1);

  const routes = lives.flatMap(({ facts, context: { object } }) => {
    const on = objects.known(object);
    const held = facts.within({ only: (fact) => !isBuiltIn(object, fact) });
    return held.flatMap(({ to, name }) =>
      on ? reaching(to, { on, privilege: name, via: [], holder: principalText(to) }) : [],
    );
  });
  const everything = { on: treeRef(ROOT), privilege: MANAGE, via: ["workspace admin, of every object"] };
  return {
    routes: [...routes, ...reaching(ADMINS, everything)],
    unseen: [directory.unseen, ...lives.map(({ partial }) => partial)].flatMap((each) => each ?? []),
    notes: [asked.size === 0 ? "No user, service principal or group has that name." : NOT_FOLLOWED],
  };
}
