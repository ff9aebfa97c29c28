import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DIALECTS } from "../../src/policy/dialects.ts";
import type { Options } from "../support/stack.ts";
import { tempFolder } from "../support/terraform.ts";
import type { Grant, Stage } from "./stage.ts";

/** A part of a policy, as data. */
export type Data = Readonly<Record<string, unknown>>;

/** What the policy door needs to know of a platform, beside its `Stage`. */
export interface PolicyStage {
  readonly stage: Stage;
  readonly platform: string;
  /** Covers the stage's three grants and that of `refusedLine`, and not the one outside. */
  readonly owns: Data;
  /** Selects the same for `import`. */
  readonly selection: { readonly principals?: string[]; readonly objects?: string[] };
  line(grant: Grant): Data;
  /** The same access, in another spelling. */
  respelt(grant: Grant): Data;
  /** A line that plans well and that the server refuses, for the principal or the object of `second`. */
  refusedLine(): Promise<Data>;
  /** As `who-can` and `access` name the object and the principal of `first`. */
  readonly object: string;
  readonly principal: string;
  /** For after `stage.soleRoute()`: what owns that entry, and a line that gives the operator too little there. */
  readonly soleRoute: { readonly owns: Data; readonly demoting: Data };
}

/** Writes a policy into a new folder. JSON is YAML too. */
export async function policyFile(policy: Data | string, name = "grantwise.yaml"): Promise<string> {
  const file = join(await tempFolder(), name);
  await writeFile(file, typeof policy === "string" ? policy : JSON.stringify(policy, null, 1));
  return file;
}

/** A provider block's settings as a target's `connection`, in which a nested block is one mapping. */
export async function connectionOf(platform: string, { provider }: Options): Promise<Data> {
  const flat = (value: unknown): unknown => {
    if (Array.isArray(value)) return typeof value[0] === "object" ? flat(value[0]) : value;
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, flat(inner)]));
  };
  return flat(provider?.[(await DIALECTS[platform]()).entry.connection] ?? {}) as Data;
}
