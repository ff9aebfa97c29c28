import { Fault } from "../engine/fault.ts";
import { Lifeline } from "../engine/lifeline.ts";
import type { Platform } from "../engine/platform.ts";
import { complete, type Environment } from "../schema/complete.ts";
import { type Attribute, isBlock, type Schema } from "../schema/schema.ts";
import { readSettings } from "../schema/settings.ts";
import type { Value, Values } from "../schema/value.ts";
import type { Site } from "./dialect.ts";
import { isMapping } from "./file/shape.ts";
import type { Policy, Target } from "./policy.ts";
import { type Scope, scopeOf } from "./scope.ts";
import { suggestion } from "./suggest.ts";

export interface RunOptions {
  /** The names of the targets to use. All by default. */
  readonly targets?: readonly string[];
  /** Where connections find their variables. `process.env` by default. */
  readonly env?: Environment;
  /** Aborting it ends every wait, and lets no new write begin. */
  readonly signal?: AbortSignal;
}

export interface Connected {
  readonly target: Target;
  readonly platform: Platform<unknown, unknown>;
  readonly site: Site;
  readonly scope: Scope;
  readonly signal: AbortSignal;
}

export type Connect = (target: Target) => Promise<Connected>;

export function chosenTargets({ targets }: Policy, names: readonly string[] = []): readonly Target[] {
  const known = targets.map(({ name }) => name);
  const stray = names.find((name) => !known.includes(name));
  if (stray !== undefined)
    throw new Fault(`There is no target ${JSON.stringify(stray)}`, suggestion(stray, known));
  return names.length === 0 ? targets : targets.filter(({ name }) => names.includes(name));
}

export function shareServer({ target, site }: Connected, other: Connected): boolean {
  const isSameInstance = site.instance !== undefined && site.instance === other.site.instance;
  return target.platform === other.target.platform && (site.server === other.site.server || isSameInstance);
}

/** Whatever `work` connects to is closed when it ends. */
export async function withConnections<T>(
  options: RunOptions,
  work: (connect: Connect) => Promise<T>,
): Promise<T> {
  const { env = process.env, signal = new AbortController().signal } = options;
  const opened: { close?(): unknown }[] = [];
  try {
    return await work(async (target) => {
      const { dialect } = target;
      const { entry } = dialect;
      const settings = readSettings(entry.settings, valuesOf(entry.settings, target.connection, env), env);
      const lifeline = new Lifeline(signal);
      opened.push(lifeline);
      const platform = lifeline.sparing(await entry.open(settings, lifeline.signal));
      opened.push(platform);
      const site = await dialect.connect(platform, settings, lifeline.signal);
      opened.push(site);
      return { target, platform, site, signal, scope: scopeOf(target.owns, dialect, site.caseless) };
    });
  } finally {
    await Promise.allSettled(opened.map((each) => each.close?.()));
  }
}

/** `given` has the shape of `connectionFormat`. */
function valuesOf(schema: Schema, given: Readonly<Record<string, unknown>>, env: Environment): Values {
  const values: Record<string, Value> = {};
  for (const [name, member] of Object.entries(schema)) {
    const value = given[name];
    if (value === undefined) continue;
    if (isBlock(member)) {
      const inner = valuesOf(member.members, isMapping(value) ? value : {}, env);
      values[name] = member.nesting === "single" ? inner : [inner];
    } else if (typeof value === "string") {
      values[name] = converted(member, name, value);
    } else if (member.type === "map(string)" || !isMapping(value)) {
      values[name] = value as Value;
    } else {
      const variable = String(value.env).trim();
      const text = env[variable];
      if (text === undefined)
        throw new Fault(`${variable} is not set`, `The connection's ${name} is read from it.`, {
          at: ["connection", name],
        });
      values[name] = converted(member, name, text);
    }
  }
  return values;
}

/** Text becomes a number, a flag or a list as it does when it comes from the environment. */
function converted({ type, description }: Attribute, name: string, text: string): Value {
  if (type === "string") return text;
  if (text === "")
    throw new Fault(`The connection's ${name} is empty`, description, { at: ["connection", name] });
  return complete({ [name]: { type, description, env: [name] } }, {}, { [name]: text })[name] ?? null;
}
