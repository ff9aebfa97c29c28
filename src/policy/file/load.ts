import { dirname, isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../engine/collections.ts";
import { Fault, isFault } from "../../engine/fault.ts";
import type { Dialect } from "../dialect.ts";
import { DIALECTS } from "../dialects.ts";
import { lowerCased, objectOf, selectorText } from "../names.ts";
import { MOST_GRANTS, outsideScope, type Policy, type Target, tooManyGrants } from "../policy.ts";
import { below, distinct, type Place, PolicyError, type Problem, problemAt, problemOf } from "../problem.ts";
import { type Owns, overlap, scopeOf } from "../scope.ts";
import { suggestion } from "../suggest.ts";
import { connectionFormat, rootFormat, targetFormat, teamFormat, teamReference } from "./format.ts";
import { type Profiles, readAccounts, readOwns, readRules, type Section } from "./lines.ts";
import { isMapping, shaped } from "./shape.ts";
import { readSource } from "./source.ts";

type Contents = Pick<Target, "rules" | "accounts">;

/** What one file declares for a target, not yet read line by line. */
interface Part {
  readonly given: { readonly grants?: readonly unknown[] } & Parameters<typeof readAccounts>[0];
  readonly section: Section;
}

interface Root {
  readonly file: string;
  readonly profiles: Profiles | undefined;
  readonly problems: Problem[];
  /** Only connections and `owns` are wanted, so no team file need be beside it. */
  readonly scopesOnly: boolean;
}

/** Reads and checks a policy with its team files, offline. Throws a PolicyError with all that is wrong. */
export async function loadPolicy(file: string, { scopesOnly = false } = {}): Promise<Policy> {
  const { data, place } = await readSource(file);
  const problems: Problem[] = [];
  const given = shaped(rootFormat, data, place, problems);
  const profiles = given && withProfiles(new Map(), given.profiles, place, problems);
  const listed = Object.entries(isMapping(data) && isMapping(data.targets) ? data.targets : {});
  if (given && listed.length === 0)
    problems.push({ summary: "There are no targets", detail: "Add one.", ...place("targets") });

  const targets: Target[] = [];
  for (const [name, value] of listed) {
    const target = await readTarget(name, value, below(place, "targets", name), {
      file,
      profiles,
      problems,
      scopesOnly,
    });
    if (target) targets.push(target);
  }
  problems.push(...overlaps(targets, (a, b) => isDeepStrictEqual(a.connection, b.connection)));
  if (problems.length === 0) return { file, targets };
  const inOrder = (a: Problem, b: Problem): number =>
    (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0);
  throw new PolicyError(distinct(problems).sort(inOrder));
}

export async function dialectOf(platform: string): Promise<Dialect> {
  const load = Object.hasOwn(DIALECTS, platform) ? DIALECTS[platform] : undefined;
  if (load) return load();
  throw new Fault(
    `${JSON.stringify(platform)} is not a platform`,
    suggestion(platform, Object.keys(DIALECTS)),
  );
}

export function overlaps(
  targets: readonly Target[],
  shareServer: (a: Target, b: Target) => boolean,
): Problem[] {
  return targets.flatMap((target, index) => {
    const rival = targets.find(
      (other, at) =>
        at < index &&
        other.platform === target.platform &&
        shareServer(other, target) &&
        overlap(other.owns, target.owns, target.dialect),
    );
    if (!rival) return [];
    return {
      summary: `The targets ${rival.name} and ${target.name} overlap`,
      detail:
        "They are on one server, and each would revoke what the other grants. Narrow owns, or add an except.",
      ...target.place("owns"),
    };
  });
}

function withProfiles(
  known: Profiles,
  more: Readonly<Record<string, readonly string[]>> | undefined,
  place: Place,
  problems: Problem[],
): Profiles {
  const profiles = new Map(known);
  for (const [name, privileges] of Object.entries(more ?? {})) {
    const key = name.trim().toLowerCase();
    if (profiles.has(key))
      problems.push({
        summary: `The profile ${name} is defined twice`,
        detail: "Rename one.",
        ...place("profiles", name),
      });
    profiles.set(key, privileges);
  }
  return profiles;
}

async function readTarget(
  name: string,
  value: unknown,
  place: Place,
  root: Root,
): Promise<Target | undefined> {
  const { problems, profiles } = root;
  const given = shaped(targetFormat, value, place, problems);
  if (!given) return undefined;
  const platform = given.platform.trim().toLowerCase();
  const dialect = await dialectOf(platform).catch((error: unknown) => {
    if (!isFault(error)) throw error;
    problems.push(problemAt(below(place, "platform"), error));
  });
  if (!dialect) return undefined;

  const connection = shaped(
    connectionFormat(dialect.entry.settings),
    given.connection ?? {},
    below(place, "connection"),
    problems,
  );
  const owns =
    given.owns === undefined ? undefined : readOwns(given.owns, dialect, below(place, "owns"), problems);
  if (given.owns === undefined) {
    problems.push({
      summary: "owns is missing",
      detail: "Say whose access this target keeps, such as owns: { principals: [app] }.",
      ...place(),
    });
  }
  if (!given.grants && !given.teams?.length) {
    problems.push({
      summary: "grants is missing",
      detail: "To revoke all that the target owns, write grants: [].",
      ...place(),
    });
  }
  const section: Section = { dialect, profiles, team: undefined, place, problems };
  const parts = root.scopesOnly ? [] : await partsOf(given, section, root.file);
  const all = parts.map((part) => readContents(part, owns));
  const accounts = all.flatMap((each) => each.accounts);
  for (const [, twin] of groupBy(accounts, (account) => account.name).values()) {
    if (twin)
      problems.push({ summary: `${twin.name} is listed twice`, detail: "Keep one.", ...twin.place() });
  }
  const rules = all.flatMap((each) => each.rules);
  return (
    owns &&
    connection && { name, platform, dialect, isDeclared: true, connection, owns, rules, accounts, place }
  );
}

/** The target's own lines and its teams'. They are counted first, as checking a million grants takes seconds. */
async function partsOf(
  given: Part["given"] & { readonly teams?: readonly unknown[] },
  section: Section,
  rootFile: string,
): Promise<Part[]> {
  const parts: Part[] = [];
  let total = 0;
  const add = (part: Part): void => {
    const count = (line: unknown, key: string): number => (isMapping(line) ? [line[key]].flat().length : 1);
    for (const line of part.given.grants ?? [])
      total += count(line, "to") * count(line, "on") * count(line, "roles");
    if (total > MOST_GRANTS)
      throw new PolicyError([problemAt(below(part.section.place, "grants"), tooManyGrants())]);
    parts.push(part);
  };
  add({ given, section });
  for (const [index, team] of given.teams?.entries() ?? []) {
    const part = await readTeam(team, { ...section, place: below(section.place, "teams", index) }, rootFile);
    if (part) add(part);
  }
  return parts;
}

async function readTeam(value: unknown, parent: Section, rootFile: string): Promise<Part | undefined> {
  const { dialect, problems } = parent;
  const reference = shaped(teamReference, value, parent.place, problems);
  if (!reference) return undefined;
  const team = readOwns(reference.owns, dialect, below(parent.place, "owns"), problems);
  const file = reference.file.trim();
  const source = await readSource(isAbsolute(file) ? file : join(dirname(rootFile), file)).catch(
    (error: unknown) => {
      problems.push(
        ...(error instanceof PolicyError ? error.problems : [problemOf(error, below(parent.place, "file"))]),
      );
    },
  );
  const given = source && shaped(teamFormat, source.data, source.place, problems);
  if (!source || !given) return undefined;
  const profiles = parent.profiles && withProfiles(parent.profiles, given.profiles, source.place, problems);
  return { given, section: { dialect, profiles, team, place: source.place, problems } };
}

function readContents({ given, section }: Part, owns: Owns | undefined): Contents {
  const { dialect, team, problems } = section;
  const rules = readRules(given.grants ?? [], section);
  const accounts = readAccounts(given, section);
  for (const limit of [team, owns]) {
    if (!limit) continue;
    // Only the server knows whether case matters. Planning checks again.
    const [exact, caseless] = [scopeOf(limit, dialect), scopeOf(limit, dialect, true)];
    for (const { to, on, place } of rules.filter(({ additive }) => !additive || limit === team)) {
      const object = objectOf(on);
      const stray = to.find(
        (each) =>
          !exact.has({ to: each, on: object }) && !caseless.has({ to: each, on: objectOf(lowerCased(on)) }),
      );
      if (stray)
        problems.push(problemAt(place, outsideScope(stray, selectorText(on, dialect), limit === team)));
    }
    for (const { name, place } of accounts) {
      if (limit.principals && exact.hasPrincipal(name)) continue;
      problems.push({
        summary: `${name} is outside owns`,
        detail: "A login or a role must be among owns.principals.",
        ...place(),
      });
    }
  }
  return { rules, accounts };
}
