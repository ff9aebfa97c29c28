import type { Outcome, Preview } from "../engine/outcome.ts";
import type { PlatformEntry } from "../platforms/entry.ts";
import type { Schema, ValuesOf } from "../schema/schema.ts";
import type { Values } from "../schema/value.ts";

/**
 * A resource type is a schema and a mapping to and from a platform's declarations. The lifecycle does the
 * rest, alike for all: planning, keeping the user's spelling, adopting state, importing, minding siblings.
 */
export interface Resource<S extends Schema = Schema, D = unknown, X = unknown> {
  readonly description: string;
  readonly platform: PlatformEntry<D, X>;
  readonly schema: S;

  /** A create overwrites what else is granted in its scope. Without this it is refused. */
  readonly overwrites?: true;
  /** Giving it another identity is an edit, with grants before revokes, and not a replacement. */
  readonly movesInPlace?: true;
  /** What its entity holds may be other resources, which go first. So only an apply can refuse to drop it. */
  readonly holdsResources?: true;

  /**
   * Throws a Fault for what a configuration must not say, though parts of it are unknown yet. A state is not
   * checked, as it may hold what only the server knows.
   */
  check?(config: Values): void;
  /** Pure, canonical and free of secrets. Throws a Fault that points at what is wrong. */
  declare(values: ValuesOf<S>): D;
  /** Adds what only an edit can tell: a secret that has changed, or a setting to put back to its default. */
  amend?(declared: D, edit: Edit<S>): D;

  /** The values that say what the server holds. It is asked only where that differs from `values`. */
  observe(values: ValuesOf<S>, preview: Preview<X>): Partial<ValuesOf<S>>;

  id(values: ValuesOf<S>, outcome: Outcome<X>): string;
  /** Computed values that are made up just before they are written, such as a random password. */
  generate?(values: ValuesOf<S>): Partial<ValuesOf<S>>;
  /** Computed values that the server decides. A create leaves them unknown until it is applied. */
  computed?(values: ValuesOf<S>, outcome: Outcome<X>): Partial<ValuesOf<S>>;
  /** Those of them that a plan can show. Planning again during the apply must give the same. */
  predict?(values: ValuesOf<S>, preview: Preview<X>): Partial<ValuesOf<S>>;

  /** How many milliseconds an operation may take. There is no limit by default. */
  timeout?(values: ValuesOf<S>, operation: Operation): number;

  /** Tidies a stored state where the vendor's provider wrote something that it did not mean. */
  upgrade?(values: ValuesOf<S>): Partial<ValuesOf<S>>;
  /** Whether a stored state names nothing, which is how the vendor's provider may say that it is gone. */
  isVoid?(values: ValuesOf<S>): boolean;
  readonly importing?: Importing<S, X>;

  /** The argument for each part that a notice may point at, where its name is not an argument's already. */
  pointers(values: ValuesOf<S>): { readonly subject: string; readonly [part: string]: string };
}

export type Operation = "create" | "read" | "update" | "delete";

export interface Edit<S extends Schema> {
  readonly prior: ValuesOf<S> | null;
  /** What the state will hold. It obeys `ignore_changes`, so compare this with `prior`. */
  readonly planned: ValuesOf<S>;
  /** The only place where write-only and digested values are in the clear. */
  readonly config: ValuesOf<S>;
}

export interface Importing<S extends Schema, X> {
  /** The forms of an import id, for the docs and for errors. */
  readonly forms: readonly string[];
  /** The values of a block that declares nothing yet, or undefined if the id has none of the forms. */
  parse(id: string): Partial<ValuesOf<S>> | undefined;
  format(values: ValuesOf<S>): string;
  /** Throws a Fault if what the id names is not for this resource type. */
  check?(preview: Preview<X>): void;
}

export function defineResource<const S extends Schema, D, X>(
  resource: { readonly schema: S; readonly platform: PlatformEntry<D, X> } & NoInfer<Resource<S, D, X>>,
): Resource<S, D, X> {
  return resource;
}

/** Arguments that the lifecycle reads for itself. A schema takes those that apply to it. */
export const common = {
  id: { type: "string", computed: true, description: "In the vendor's format." },
  authoritative: {
    type: "bool",
    governs: true,
    description: "`false` owns only the grants that the block names, and leaves any others alone.",
  },
  allow_lockout: {
    type: "bool",
    governs: true,
    description:
      "`true` lets a change, or the destroy, lock the operator out. A destroy obeys the applied value.",
  },
  force_destroy: {
    type: "bool",
    governs: true,
    description: "`true` lets a destroy delete the data inside. A destroy obeys the applied value.",
  },
} as const satisfies Schema;
