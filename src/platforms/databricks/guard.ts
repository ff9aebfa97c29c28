import type { Goal } from "../../engine/goal.ts";
import { type Fact, fact, type Ref } from "../../engine/model.ts";
import type { Verdict } from "../../engine/platform.ts";
import { type Identity, includesLevel, routesTo, serves } from "./access.ts";
import { type Declaration, principalOf } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import {
  type AclContext,
  ADMINS,
  isAuthorization,
  objectRef,
  typeOf,
  type WorkspaceObject,
} from "./model.ts";
import { MANAGE } from "./object-types.ts";

export interface Operator extends Identity {
  /** It has just read the list, so it manages the object even where no known group explains that. */
  readonly isCaller: boolean;
  readonly usesPassword: boolean;
}

/** What the guard may need to find out. Each costs a request, so it asks late. */
export interface People {
  operators(): Promise<readonly Operator[]>;
  creatorOf(object: WorkspaceObject): Promise<Ref | undefined>;
}

type AclGoal = Goal<AclContext>;

/**
 * A folder's entries pass down to all that is in it, so whoever keeps a folder keeps its contents too.
 * That is why no other object needs to be read.
 */
export async function guard(
  goal: AclGoal,
  declared: readonly Declaration[],
  people: People,
): Promise<Verdict> {
  const operators = await people.operators();
  const verdicts = operators.map((operator) => judge(goal, declared, operator));
  if (declared.length === 0) verdicts.push(forAdmins(goal));
  verdicts.push(await forCreator(goal, declared, operators, people));

  const keeps = verdicts.filter((verdict) => verdict.kind === "keep");
  const refusal = verdicts.find(({ kind }) => kind === "refuse");
  const [first] = keeps;
  if (refusal || !first)
    return refusal ?? verdicts.find(({ kind }) => kind === "safe") ?? { kind: "unaffected" };
  const facts = new Map(keeps.flatMap(({ facts }) => facts).map((each) => [each.key, each]));
  return { ...first, facts: [...facts.values()], reason: keeps.map(({ reason }) => reason).join(" ") };
}

function judge(goal: AclGoal, declared: readonly Declaration[], operator: Operator): Verdict {
  const { context } = goal.live;
  const { object } = context;
  const type = typeOf(object);
  // Where no level manages, an operator needs the use of the object: to log in, or to start its clusters.
  const needed = type.levels.includes(MANAGE) ? MANAGE : "CAN_USE";
  const entry = fact(objectRef(object), operator.login, needed);
  const [who, what] = [nameOf(operator.login), nameOf(entry.on)];
  const isNamed = names(declared, operator.login);

  if (operator.isCaller && !isNamed && goal.removes.has(entry) && declared.some(({ adopted }) => adopted)) {
    return {
      kind: "keep",
      facts: [entry],
      reason: `The vendor's provider gave ${who} an entry without showing it.`,
    };
  }
  const isExempt = isAuthorization(object, "passwords")
    ? !operator.usesPassword
    : serves({ to: ADMINS }, operator);
  const mayBeOurs = (each: Fact): boolean =>
    serves(each, operator) || (operator.isCaller && each.to.kind === "group");
  const lost = goal.removes.within({
    only: (each) => includesLevel(type, each.name, needed) && mayBeOurs(each),
  });
  if (isExempt || lost.length === 0) return { kind: "unaffected" };

  if (routesTo(needed, goal, context).some((route) => serves(route, operator))) {
    return { kind: lost.some((each) => serves(each, operator)) ? "safe" : "unaffected" };
  }
  if (!isNamed)
    return {
      kind: "keep",
      facts: [entry],
      reason: `Nothing else is known to give ${who} ${needed} on ${what}.`,
    };
  return {
    kind: "refuse",
    reason:
      `${who} would be left without ${needed} on ${what}, and could not undo that. ` +
      `Give ${needed} to it, or to a group that it is a direct member of.`,
  };
}

function names(declared: readonly Declaration[], { key }: Ref): boolean {
  return declared.some(({ entries }) => entries.some((each) => principalOf(each).key === key));
}

/** Their use of passwords outlasts its declaration. */
function forAdmins(goal: AclGoal): Verdict {
  const facts = goal.removes.within({ to: ADMINS });
  if (facts.length === 0) return { kind: "unaffected" };
  return { kind: "keep", facts, holder: "admins", reason: "A password may be their last way in." };
}

/** A cluster has no owner's entry, so its creator's stands for one: it goes only if a lower level is declared. */
async function forCreator(
  goal: AclGoal,
  declared: readonly Declaration[],
  operators: readonly Operator[],
  people: People,
): Promise<Verdict> {
  const { object } = goal.live.context;
  const isAbandoned = declared.length === 0 && goal.within({}).length === 0;
  const losers = goal.removes.within({ only: ({ to, name }) => to.kind === "login" && name === MANAGE });
  const mayMatter = typeOf(object).staysWithCreator && (isAbandoned || losers.length > 0);
  const creator = mayMatter && (await people.creatorOf(object));
  if (!creator || names(declared, creator)) return { kind: "unaffected" };

  const entry = fact(objectRef(object), creator, MANAGE);
  const isCaller = operators.some(({ isCaller, login }) => isCaller && login.key === creator.key);
  if (!goal.removes.has(entry) && !(isAbandoned && isCaller)) return { kind: "unaffected" };
  return {
    kind: "keep",
    facts: [entry],
    holder: "the creator",
    reason: `${nameOf(creator)} created it.`,
  };
}
