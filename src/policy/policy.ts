import { Fault } from "../engine/fault.ts";
import type { Account, Dialect, Options } from "./dialect.ts";
import type { Selector } from "./names.ts";
import type { Place } from "./problem.ts";
import type { Owns } from "./scope.ts";

/** A policy that has passed every check that needs no server. */
export interface Policy {
  readonly file: string;
  readonly targets: readonly Target[];
}

export interface Target {
  readonly name: string;
  readonly platform: string;
  readonly dialect: Dialect;
  /** False for the stand-in that `--platform` makes, which is no policy and owns nothing. */
  readonly isDeclared: boolean;
  /** As written, with its references to the environment. */
  readonly connection: Readonly<Record<string, unknown>>;
  readonly owns: Owns;
  readonly rules: readonly Rule[];
  readonly accounts: readonly (Account & { readonly place: Place })[];
  readonly place: Place;
}

/** A grant line, for one of its selectors. */
export interface Rule {
  readonly to: readonly string[];
  readonly on: Selector;
  readonly privileges: readonly string[];
  readonly options: Options;
  readonly additive: boolean;
  /** The moment at which it ends. */
  readonly until: Date | undefined;
  /** The scope of the team file that it is in. */
  readonly team: Owns | undefined;
  readonly place: Place;
}

export const MOST_GRANTS = 1_000_000;

export function tooManyGrants(): Fault {
  return new Fault("The policy expands to over 1,000,000 grants", "Grant to roles, or on wider objects.");
}

export function outsideScope(to: string, object: string, isTeam: boolean): Fault {
  return isTeam
    ? new Fault(
        `${to} on ${object} is outside this file's scope`,
        "The root file gives each team file its owns.",
      )
    : new Fault(
        `${to} on ${object} is outside owns`,
        "Deleting this line would not revoke it. Widen owns, or accept that with additive: true.",
      );
}
