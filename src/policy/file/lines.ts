import * as z from "zod";
import { Fault } from "../../engine/fault.ts";
import { type Account, type Dialect, MEMBER, type Option, type Options } from "../dialect.ts";
import { literalOf, objectOf, type Pattern, parsePrincipal, parseSelector, type Selector } from "../names.ts";
import type { Rule, Target } from "../policy.ts";
import { below, noting, type Place, type Problem } from "../problem.ts";
import type { Owns } from "../scope.ts";
import { suggestion } from "../suggest.ts";
import { loginFormat, optionsFormat, ownsFormat, ruleFormat } from "./format.ts";
import { shaped } from "./shape.ts";

export type Profiles = ReadonlyMap<string, readonly string[]>;

/** One file's share of one target. */
export interface Section {
  readonly dialect: Dialect;
  /** Undefined if they could not be read, which has been reported. */
  readonly profiles: Profiles | undefined;
  readonly team: Owns | undefined;
  readonly place: Place;
  readonly problems: Problem[];
}

type Line = z.output<typeof ruleFormat>;
type Selection = Pick<z.output<typeof ownsFormat>, "principals" | "objects">;

export function readOwns(
  value: unknown,
  dialect: Dialect,
  place: Place,
  problems: Problem[],
): Owns | undefined {
  const before = problems.length;
  const given = shaped(ownsFormat, value, place, problems);
  if (!given) return undefined;
  const read = ({ principals, objects }: Selection, at: Place): Pick<Owns, "principals" | "objects"> => {
    if (!principals && !objects && problems.length === before) {
      problems.push({
        summary: "The selector is empty",
        detail: 'Give principals or objects. Everybody is principals: ["*"].',
        ...at(),
      });
    }
    return {
      principals: principals?.flatMap((text, index): Pattern[] => {
        const pattern = noting(problems, below(at, "principals", index), () => parsePrincipal(text, dialect));
        return pattern ? [pattern] : [];
      }),
      objects: objects?.flatMap(
        (each, index) =>
          noting(problems, below(at, "objects", index), () => parseSelector(each, dialect)) ?? [],
      ),
    };
  };
  const owns = read(given, place);
  const { principals = [], objects = [] } = given.except ? read(given.except, below(place, "except")) : {};
  return problems.length > before ? undefined : { ...owns, except: { principals, objects } };
}

export function readRules(lines: readonly unknown[], section: Section): Rule[] {
  const { dialect, team, problems } = section;
  const format = ruleFormat.extend(optionsFormat(dialect.options));
  return lines.flatMap((value, index) => {
    const place = below(section.place, "grants", index);
    const before = problems.length;
    const given = shaped(format, value, place, problems);
    if (!given) return [];
    const line = given as Line;
    // A key that is reported as unknown is likely the one that would be reported as missing.
    const found = problems.length > before ? [] : problems;
    const to = noting(problems, below(place, "to"), () =>
      [line.to].flat().map((text) => oneName(text, dialect)),
    );
    const selectors = noting(found, below(place, line.roles ? "roles" : "on"), () =>
      selectorsOf(line, dialect),
    );
    const privileges = noting(found, place, () => privilegesOf(line, section.profiles));
    const until = noting(problems, below(place, "until"), () => endOf(line));
    if (!to || !selectors || !privileges) return [];

    const shared = {
      privileges,
      options: optionsOf(given, dialect.options),
      additive: line.additive === true,
    };
    return selectors.map((on) => {
      const object = objectOf(on);
      noting(problems, place, () => {
        for (const each of to) dialect.check({ to: each, on: object, ...shared });
      });
      return { to, on, ...shared, until, team, place };
    });
  });
}

export function readAccounts(
  { logins = [], roles = [] }: { readonly logins?: readonly unknown[]; readonly roles?: readonly string[] },
  { dialect, place, problems }: Section,
): Target["accounts"] {
  const { loginOptions } = dialect;
  if (!loginOptions) {
    if (logins.length + roles.length === 0) return [];
    const summary = "This platform has no logins or roles to declare";
    problems.push({ summary, detail: "Remove the list.", ...place(logins.length > 0 ? "logins" : "roles") });
    return [];
  }
  const format = loginFormat.extend(optionsFormat(loginOptions));
  const read = (kind: Account["kind"], items: readonly unknown[]): Target["accounts"] =>
    items.flatMap((item, index) => {
      const at = below(place, `${kind}s`, index);
      const given = shaped(format, typeof item === "string" ? { name: item } : item, at, problems);
      const account =
        given &&
        noting(problems, at, () => {
          const named = {
            kind,
            name: oneName(String(given.name), dialect),
            options: optionsOf(given, loginOptions),
          };
          dialect.checkAccount?.(named);
          return named;
        });
      return account ? [{ ...account, place: at }] : [];
    });
  return [...read("role", roles), ...read("login", logins)];
}

function oneName(text: string, dialect: Dialect): string {
  const name = literalOf(parsePrincipal(text, dialect));
  if (name !== undefined) return name;
  throw new Fault(
    `${JSON.stringify(text)} is a pattern`,
    "List each principal. A * within a name is written \\*.",
  );
}

function selectorsOf({ on, roles }: Line, dialect: Dialect): Selector[] {
  if (on !== undefined && !roles) return [on].flat().map((each) => parseSelector(each, dialect));
  if (on !== undefined || !roles) {
    throw new Fault(
      roles ? "The line has both on and roles" : "on is missing",
      "A line has either on, with privileges or a profile, or roles.",
    );
  }
  if (!dialect.kinds.role)
    throw new Fault("This platform has no roles to grant", "Grant to a group instead.");
  return roles.map((role) => parseSelector({ role }, dialect));
}

function privilegesOf(
  { privileges = [], profile, roles, on }: Line,
  profiles: Profiles | undefined,
): readonly string[] | undefined {
  const isListed = privileges.length > 0 || profile !== undefined;
  if (roles && on === undefined) {
    if (isListed)
      throw new Fault("A line with roles takes no privileges", "Give them a line of their own, with on.");
    return [MEMBER];
  }
  if (!isListed)
    throw new Fault("The line grants nothing", "Add privileges or a profile. To revoke, delete the line.");
  if (profile === undefined) return privileges;
  if (!profiles) return undefined;
  const listed = profiles.get(profile.trim().toLowerCase());
  if (listed) return [...listed, ...privileges];
  throw new Fault(
    `There is no profile ${JSON.stringify(profile)}`,
    suggestion(profile, [...profiles.keys()]),
    { at: ["profile"] },
  );
}

const DAY = z.iso.date();
const MOMENT = z.iso.datetime({ offset: true });
const DAY_MS = 86_400_000;

function endOf({ until, additive }: Line): Date | undefined {
  if (until === undefined) return undefined;
  if (additive)
    throw new Fault(
      "An additive line cannot end",
      "Nothing would revoke it. Widen owns, and remove additive.",
    );
  const text = until.trim().toUpperCase();
  if (DAY.safeParse(text).success) return new Date(Date.parse(text) + DAY_MS);
  if (MOMENT.safeParse(text).success) return new Date(text);
  throw new Fault(
    `${JSON.stringify(until)} is not a date`,
    "Write 2030-01-31, or a moment with its zone: 2030-01-31T17:00:00Z.",
  );
}

function optionsOf(
  given: Readonly<Record<string, unknown>>,
  options: Readonly<Record<string, Option>>,
): Options {
  const set = Object.keys(options).filter((key) => given[key] !== undefined && given[key] !== false);
  return Object.fromEntries(set.map((key) => [key, given[key]])) as Options;
}
