import { getOrCreate, sortedUnique } from "../engine/collections.ts";
import { type Fault, MissingGrantee } from "../engine/fault.ts";
import { pairOf } from "../engine/model.ts";
import { type Approval, approvalOf } from "../engine/rollout/approval.ts";
import type { Rollout, UnitPlan } from "../engine/rollout/mandate.ts";
import { placeAll, previewRollout } from "../engine/rollout/preview.ts";
import { changesOf } from "./changes.ts";
import type { Connected } from "./connection.ts";
import type { Entry } from "./dialect.ts";
import { accountsIn, spelt } from "./entries.ts";
import { expand, liveObjects, matchesNothing } from "./expand.ts";
import { lowerCased, objectText, selectorText } from "./names.ts";
import { outsideScope, type Rule } from "./policy.ts";
import { below, distinct, type Place, type Problem, problemAt } from "./problem.ts";
import { type TargetPlan, UNSEEN } from "./report.ts";
import { type Owns, objectMatcher, principalMatcher, type Scope, scopeOf } from "./scope.ts";

type Unit = UnitPlan<unknown, unknown>;

/** A saved plan carries the choice to its apply, so whoever reviews it must see it. */
const UNGUARDED: Problem = {
  summary: "The lock-out guard is off",
  detail: "Nothing checks that the operator can still manage this target afterwards.",
};

export interface Planned {
  readonly report: TargetPlan;
  readonly rollout: Rollout<unknown, unknown>;
  readonly approvals: readonly Approval<unknown>[];
}

export interface Circumstances {
  readonly now: Date;
  readonly allowLockout: boolean;
  /** The other targets on the same server. */
  readonly neighbours: readonly Connected[];
}

function rolloutOf({ platform, site, scope, signal }: Connected, allowLockout: boolean): Planned["rollout"] {
  return {
    platform,
    signal,
    allowLockout,
    ownership(fact, live) {
      const entry = site.spell(fact, live);
      if (!entry || !scope.has(entry)) return "foreign";
      return entry.passive ? "passive" : "owned";
    },
  };
}

export async function planTarget(connected: Connected, circumstances: Circumstances): Promise<Planned> {
  const { target, platform, site, scope } = connected;
  const rollout = rolloutOf(connected, circumstances.allowLockout);
  const survey = await site.survey(scope.reach);
  const expansion = await expand(connected, circumstances.now);
  const placement = await placeAll(platform, [...expansion.sources.keys()], survey.probes);
  const units = await previewRollout(rollout, placement.mandates);

  const sourceOf = (declared: unknown): Rule | { readonly place: Place } =>
    expansion.sources.get(placement.origins.get(declared) ?? declared) ?? target;
  const objections = [placement, ...units].flatMap((each) => [...each.objections]);
  const errors = [
    ...expansion.errors,
    ...objections.map(([declared, fault]) => explained(fault, sourceOf(declared).place, connected)),
    ...strays(units, sourceOf, connected, circumstances.neighbours),
  ];
  // A line that could not be declared is missing from the goal, so the goal would mislead.
  const sound = errors.length === 0 ? units : [];
  errors.push(
    ...sound.flatMap(({ refusal }) => (refusal ? explained(refusal, target.place, connected) : [])),
  );

  const changes = changesOf(sound, connected);
  const idle = [...expansion.idle, ...(await idleExceptions(units, connected))];
  const revokes = changes.some(({ action }) => action === "revoke");
  const unseen = sortedUnique([
    ...(survey.unseen ?? []),
    ...units.flatMap(({ goal }) => goal.live.partial ?? []),
    ...units.flatMap(({ parts }) => parts.flatMap(({ after }) => after?.partial ?? [])),
  ]);
  const owned = units.flatMap((unit) => [...unit.owned].map(pairOf));
  const report: TargetPlan = {
    name: target.name,
    platform: target.platform,
    server: site.server,
    identity: site.identity,
    owned: new Set(owned).size,
    changes,
    steps: sound.flatMap(({ steps }) => steps.map(({ text }) => text)),
    warnings: distinct([
      ...(circumstances.allowLockout && changes.length > 0 ? [UNGUARDED] : []),
      ...expansion.ended,
      ...(revokes ? [] : idle),
      ...unseen.map((detail) => ({ summary: UNSEEN, detail })),
      ...sound.flatMap(({ notices }) => notices.map((notice) => problemAt(undefined, notice))),
    ]),
    errors: distinct([...errors, ...(revokes ? idle : [])]),
  };
  return { report, rollout, approvals: units.map(approvalOf) };
}

/** Adds the way on, in a policy's terms. */
export function explained(fault: Fault, place: Place, { target }: Connected): Problem {
  const problem = problemAt(place, fault);
  if (fault.kind === "lockout")
    return { ...problem, detail: `${fault.detail}\nIf that is meant, use --allow-lockout.` };
  if (!(fault instanceof MissingGrantee) || !target.dialect.loginOptions) return problem;
  return { ...problem, detail: `${fault.detail}\nCorrect the name, or list it under logins or roles.` };
}

/** Checks where each wanted fact lies, now that patterns are expanded and names are as the server has them. */
function strays(
  units: readonly Unit[],
  sourceOf: (declared: unknown) => Rule | { readonly place: Place },
  { target, site, scope }: Connected,
  neighbours: readonly Connected[],
): Problem[] {
  const { dialect } = target;
  const teams = new Map<Owns, Scope>();
  const objection = (
    { team, additive }: Rule,
    entry: Entry,
  ): Pick<Fault, "summary" | "detail"> | undefined => {
    const isInTeam =
      !team || getOrCreate(teams, team, () => scopeOf(team, dialect, site.caseless)).has(entry);
    if (isInTeam && scope.has(entry)) return undefined;
    const object = objectText(entry.on, dialect);
    if (!isInTeam || !additive) return outsideScope(entry.to, object, !isInTeam);
    const owner = neighbours.find((other) => other.scope.has(entry))?.target.name;
    if (owner === undefined) return undefined;
    return {
      summary: `${entry.to} on ${object} belongs to the target ${owner}`,
      detail: "That target would revoke it. Move the line there.",
    };
  };
  return units.flatMap(({ parts, goal }) =>
    parts.flatMap(({ change, after }) => {
      const rule = sourceOf(change.after);
      if (!after || !("additive" in rule)) return [];
      const [found] = spelt(site, after.wants, goal.live).flatMap((entry) => objection(rule, entry) ?? []);
      return found ? [problemAt(rule.place, found)] : [];
    }),
  );
}

async function idleExceptions(units: readonly Unit[], connected: Connected): Promise<Problem[]> {
  const { target, site } = connected;
  const {
    dialect,
    owns: { except },
  } = target;
  if (except.principals.length + except.objects.length === 0) return [];
  const lives = units.map(({ goal }) => goal.live);
  const entries = lives.flatMap((live) => spelt(site, live.facts.within({}), live));
  const accounts = lives.flatMap((live) => accountsIn(site, live));
  const principals = sortedUnique([...entries.map(({ to }) => to), ...accounts.map(({ name }) => name)]);

  const place = below(target.place, "owns", "except");
  const idle = except.principals.flatMap((pattern, index) =>
    principals.some(principalMatcher([pattern], dialect))
      ? []
      : [matchesNothing(pattern.join("*"), below(place, "principals", index))],
  );
  for (const [index, selector] of except.objects.entries()) {
    const covers = objectMatcher([site.caseless ? lowerCased(selector) : selector], dialect);
    if (entries.some(({ on }) => covers(on)) || (await liveObjects(connected, selector)).length > 0) continue;
    idle.push(matchesNothing(selectorText(selector, dialect), below(place, "objects", index)));
  }
  return idle;
}
