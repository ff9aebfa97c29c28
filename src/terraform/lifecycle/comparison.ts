/** Whether a block's arguments have changed in meaning, or only in spelling. */

import { isDeepStrictEqual } from "node:util";
import type { Meaning } from "../../engine/engine.ts";
import { isFault } from "../../engine/fault.ts";
import { isKnown, type Values } from "../../schema/value.ts";
import { type Context, declare, engineOf, patched } from "./context.ts";
import { sameValue, sha256 } from "./proposal.ts";

export function digestOf(declared: unknown): string {
  return sha256(JSON.stringify(declared));
}

/** Whether two declarations agree in one aspect. Where the server cannot be asked, only equal ones do. */
export async function agree(
  context: Context,
  aspect: keyof Meaning,
  a: unknown,
  b: unknown,
): Promise<boolean> {
  if (isDeepStrictEqual(a, b)) return true;
  if (!context.connections.isKnown(context.resource.platform)) return false;
  const engine = await engineOf(context);
  const [first, second] = await Promise.all([engine.meaning(a), engine.meaning(b)]);
  return first[aspect] === second[aspect];
}

/** The arguments that have changed, among those that `marked` picks. */
export function changedArguments(
  { resource }: Context,
  prior: Values,
  proposed: Values,
  marked: (member: Context["resource"]["schema"][string]) => boolean,
): string[] {
  return Object.entries(resource.schema)
    .filter(
      ([name, member]) => marked(member) && !sameValue(member, prior[name] ?? null, proposed[name] ?? null),
    )
    .map(([name]) => name);
}

/** The arguments by which a block has come to be about something else. A respelling is none. */
export async function newIdentity(context: Context, prior: Values, proposed: Values): Promise<string[]> {
  const names = changedArguments(context, prior, proposed, ({ identifies }) => identifies === true);
  if (names.length === 0) return [];
  const renamed = patched(prior, Object.fromEntries(names.map((name) => [name, proposed[name]])));
  const candidate = isKnown(proposed) ? proposed : renamed;
  if (!isKnown(candidate)) return names;
  let declared: unknown;
  try {
    declared = declare(context, candidate);
  } catch (error) {
    // The old grants may make no sense on the new subject.
    if (candidate === renamed && isFault(error)) return names;
    throw error;
  }
  return (await agree(context, "subject", declare(context, prior), declared)) ? [] : names;
}
