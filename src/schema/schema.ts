/**
 * The arguments of a resource or a connection, written once. Validation, Terraform's wire schema, the
 * TypeScript types and the reference docs all come from it. Write one as `{ ... } as const satisfies Schema`.
 */
export type Schema = { readonly [name: string]: Attribute | Block };

interface AttributeTypes {
  string: string;
  number: number;
  bool: boolean;
  "set(string)": readonly string[];
  "list(string)": readonly string[];
  "map(string)": Readonly<Record<string, string>>;
}

export type AttributeType = keyof AttributeTypes;

interface Member {
  readonly description: string;
  /** Part of what the resource is: giving it another meaning makes another resource. */
  readonly identifies?: true;
  /** Where it is not configured, the state may hold a value that the server or the vendor's provider chose. */
  readonly computed?: true;
  /** It governs later runs and not the access itself, so the state always follows the configuration. */
  readonly governs?: true;
  readonly conflictsWith?: readonly string[];
  readonly requires?: readonly string[];
  /** The vendor has this argument and we do not. Setting it to other than its default is an error that gives this advice. */
  readonly unsupported?: string;
}

export interface Attribute extends Member {
  readonly type: AttributeType;
  readonly required?: true;
  readonly default?: string | number | boolean | readonly [];
  readonly oneOf?: readonly string[];
  readonly sensitive?: true;
  /** The state holds its SHA-256 in hex, and not the text. */
  readonly digested?: true;
  /** Never stored in a plan or a state. */
  readonly writeOnly?: true;
  readonly deprecated?: string;
  /** Environment variables that stand in for an omitted value; the first that is set wins. */
  readonly env?: readonly string[];
}

export interface Block extends Member {
  readonly nesting: "list" | "set" | "single";
  readonly members: Schema;
  readonly min?: number;
  readonly max?: number;
}

export function isBlock(member: Attribute | Block): member is Block {
  return "nesting" in member;
}

/** Fully known values with defaults filled in. An omitted attribute is null and an omitted block is empty. */
export type ValuesOf<S extends Schema> = { readonly [Name in keyof S]: ValueOf<S[Name]> };

type ValueOf<M> = M extends Block
  ? M["nesting"] extends "single"
    ? ValuesOf<M["members"]> | null
    : readonly ValuesOf<M["members"]>[]
  : M extends Attribute
    ? Chosen<M> | (M extends { required: true } | { default: unknown } ? never : null)
    : never;

type Chosen<A extends Attribute> = A extends { oneOf: readonly (infer Choice)[]; type: "string" }
  ? Choice
  : AttributeTypes[A["type"]];
