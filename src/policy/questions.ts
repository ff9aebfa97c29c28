import { groupBy, sortedUnique } from "../engine/collections.ts";
import { Fault, isFault } from "../engine/fault.ts";
import { type Connected, type RunOptions, shareServer, withConnections } from "./connection.ts";
import type { Answer, Route } from "./dialect.ts";
import {
  inLowerCase,
  isLiteral,
  lowerCased,
  objectOf,
  objectText,
  parsePrincipal,
  parseSelector,
} from "./names.ts";
import type { Target } from "./policy.ts";
import { type Place, type Problem, problemOf } from "./problem.ts";
import { principalMatcher } from "./scope.ts";

export interface AnswerRow {
  readonly target: string;
  readonly principal: string;
  readonly object: string;
  readonly privileges: readonly string[];
  readonly via: readonly string[];
  readonly condition: string | null;
  /** The target whose `owns` covers the grant that this rests on. */
  readonly ownedBy: string | null;
}

export interface Remark {
  readonly target: string;
  readonly text: string;
}

export interface AnswerReport {
  readonly version: 1;
  readonly servers: readonly {
    readonly target: string;
    readonly server: string;
    readonly identity: string;
  }[];
  readonly rows: readonly AnswerRow[];
  /** What could not be seen, so the rows may be too few. */
  readonly unseen: readonly Remark[];
  readonly notes: readonly Remark[];
  /** The targets that gave no answer. */
  readonly errors: readonly (Problem & { readonly target: string })[];
}

/** Asks the targets that have that kind of object. */
export async function whoCan(
  targets: readonly Target[],
  object: string,
  privilege: string | undefined,
  options: RunOptions = {},
): Promise<AnswerReport> {
  const refusals: Fault[] = [];
  const kind = object.split(":")[0]?.trim().toLowerCase() ?? "";
  const knowing = targets.filter(({ dialect }) => Object.hasOwn(dialect.kinds, kind));
  const fitting = (knowing.length > 0 ? knowing : targets).filter(({ dialect }) => {
    try {
      if (isLiteral(parseSelector(object, dialect))) return true;
      throw new Fault(`${object} is a pattern`, "Ask about one object. A * within a name is written \\*.");
    } catch (error) {
      if (!isFault(error)) throw error;
      refusals.push(error);
      return false;
    }
  });
  if (fitting.length === 0) throw refusals[0];
  return ask(fitting, options, ({ site, target }) => {
    const selector = parseSelector(object, target.dialect);
    return site.whoCan(objectOf(site.caseless ? lowerCased(selector) : selector), privilege);
  });
}

/**
 * `names` are patterns, such as one person's on several platforms. Case is ignored, so that an offboarding
 * check errs towards finding access.
 */
export function access(
  targets: readonly Target[],
  names: string | readonly string[],
  options: RunOptions = {},
): Promise<AnswerReport> {
  return ask(targets, options, async ({ site, target: { dialect } }, alike) => {
    const patterns = [names].flat().map((name) => inLowerCase(parsePrincipal(name, dialect)));
    const misnomers = patterns.flatMap(
      (pattern) => (pattern.length === 1 && dialect.misnomer?.(pattern[0])) || [],
    );
    if (misnomers.length === patterns.length) return { routes: [], unseen: misnomers };
    const matches = principalMatcher(patterns, dialect);
    return site.access(
      (name) => matches(name.toLowerCase()),
      alike.map(({ scope }) => scope.reach),
    );
  });
}

/** Each address is asked once for each identity, since another identity may see more. */
function ask(
  targets: readonly Target[],
  options: RunOptions,
  question: (connected: Connected, alike: readonly Connected[]) => Promise<Answer>,
): Promise<AnswerReport> {
  return withConnections(options, async (connect) => {
    const errors: AnswerReport["errors"][number][] = [];
    const failing =
      (target: Target, place?: Place) =>
      (error: unknown): never[] => {
        errors.push({ target: target.name, ...problemOf(error, place) });
        return [];
      };
    const all = (
      await Promise.all(targets.map((target) => connect(target).catch(failing(target, target.place))))
    ).flat();
    const asked = await Promise.all(
      all.map(async (connected) => {
        const sharing = all.filter((other) => shareServer(other, connected));
        const { server, identity } = connected.site;
        const alike = sharing.filter(({ site }) => site.server === server && site.identity === identity);
        if (alike[0] !== connected) return [];
        try {
          const answer = await question(connected, alike);
          return [{ ...answer, ...connected, rows: rowsOf(answer.routes, connected, sharing) }];
        } catch (error) {
          return failing(connected.target)(error);
        }
      }),
    );
    const answers = asked.flat();
    const remarks = (list: "unseen" | "notes"): Remark[] =>
      answers.flatMap((answer) =>
        sortedUnique(answer[list] ?? []).map((text) => ({ target: answer.target.name, text })),
      );
    return {
      version: 1,
      servers: answers.map(({ target, site }) => ({
        target: target.name,
        server: site.server,
        identity: site.identity,
      })),
      rows: answers.flatMap(({ rows }) => rows),
      unseen: remarks("unseen"),
      notes: remarks("notes"),
      errors,
    };
  });
}

function rowsOf(
  routes: readonly Route[],
  { target, site }: Connected,
  sharing: readonly Connected[],
): AnswerRow[] {
  const keyOf = ({ principal, on, via, condition, holder }: Route): string =>
    [principal, on.key, ...via, condition, holder].join("\0");
  return [...groupBy(routes, keyOf)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, group]) => {
      const [{ principal, on, via, condition = null, holder }] = group;
      const privileges = sortedUnique(group.map(({ privilege }) => privilege));
      const owner = sharing.find(
        ({ scope, target: { isDeclared } }) =>
          isDeclared && holder !== undefined && scope.has({ to: holder, on }),
      );
      return {
        target: target.name,
        principal,
        object: objectText(on, target.dialect),
        privileges: site.abbreviate?.(on, privileges) ?? privileges,
        via,
        condition,
        ownedBy: owner?.target.name ?? null,
      };
    });
}
