import { COLLECTION_STYLE, CORE_SCHEMA, type Document, dump, type Node, SCALAR_STYLE } from "js-yaml";
import { sortedUnique } from "../engine/collections.ts";
import type { Connected } from "./connection.ts";
import { type Dialect, type Grant, MEMBER } from "./dialect.ts";
import { type Holdings, linesOf, withoutImplied } from "./entries.ts";
import { dialectOf } from "./file/load.ts";
import { escaped, parsePrincipal, parseSelector, type Selector, selectorName, selectorOf } from "./names.ts";
import type { Target } from "./policy.ts";

export interface Selection {
  readonly principals?: readonly string[];
  readonly objects?: readonly string[];
}

/** A target that no file declares. It connects as the environment says. */
export async function bareTarget(name: string, { principals, objects }: Selection = {}): Promise<Target> {
  const platform = name.trim().toLowerCase();
  const dialect = await dialectOf(platform);
  const owns = {
    principals: principals?.map((text) => parsePrincipal(text, dialect)),
    objects: objects?.map((text) => parseSelector(text, dialect)),
    except: { principals: [], objects: [] },
  };
  return {
    name: platform,
    platform,
    dialect,
    isDeclared: false,
    connection: {},
    owns,
    rules: [],
    accounts: [],
    place: () => ({}),
  };
}

/** A policy that declares what is held, and so plans empty. */
export function policyText({ target, site }: Connected, { entries, accounts }: Holdings): string {
  const { name, platform, dialect, owns } = target;
  // With no selection it owns those that it found, so that no later account loses its access unasked.
  const found = sortedUnique([...entries.map(({ to }) => to), ...accounts.map((account) => account.name)]);
  const everybody = found.length > 0 ? found.map((principal) => escaped(principal)) : ["*"];
  const asked = owns.principals?.map((pattern) => pattern.map((piece) => escaped(piece)).join("*"));
  const principals = asked ?? (owns.objects ? undefined : everybody);

  const listed = accounts.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const roles = listed.filter(({ kind }) => kind === "role").map((role) => escaped(role.name));
  const logins = listed
    .filter(({ kind }) => kind === "login")
    .map(({ name, options }) =>
      Object.keys(options).length > 0 ? { name: escaped(name), ...options } : escaped(name),
    );
  const declared = {
    platform,
    owns: { principals, objects: owns.objects?.map((selector) => selectorData(selector, dialect)) },
    roles: roles.length > 0 ? roles : undefined,
    logins: logins.length > 0 ? logins : undefined,
    grants: linesOf(withoutImplied(entries, dialect), site).map((line) => lineData(line, dialect)),
  };
  return dump(
    { version: 1, targets: { [name]: declared } },
    {
      schema: CORE_SCHEMA,
      lineWidth: -1,
      noRefs: true,
      skipInvalid: true,
      quoteStyle: "double",
      transform: oneLineEach,
    },
  );
}

function selectorData(selector: Selector, dialect: Dialect): string | Record<string, string> {
  const name = selectorName(selector, dialect);
  return name === "" ? selector.kind : { [selector.kind]: name };
}

function lineData({ to, on, privileges, options }: Omit<Grant, "additive">, dialect: Dialect): object {
  const selector = selectorOf(on);
  const isMembership = on.kind === "role" && privileges.join() === MEMBER;
  const what = isMembership
    ? { roles: [selectorName(selector, dialect)] }
    : { on: selectorData(selector, dialect), privileges };
  return { to: escaped(to), ...what, ...options };
}

/**
 * Each item of a list goes on a line of its own, so that a change to one grant is one line of a diff.
 * A name with an invisible character goes in double quotes, where whoever prints it may escape that.
 */
function oneLineEach(documents: Document[]): void {
  const visit = (node: Node | null): void => {
    if (node?.kind === "mapping") for (const { value } of node.items) visit(value);
    if (node?.kind === "scalar" && /[\p{C}\p{Zl}\p{Zp}]/u.test(node.value))
      node.style = SCALAR_STYLE.DOUBLE_QUOTED;
    if (node?.kind !== "sequence") return;
    for (const item of node.items) {
      if (item.kind === "mapping") item.style = COLLECTION_STYLE.FLOW;
      visit(item);
    }
  };
  for (const { contents } of documents) visit(contents);
}
