import type { Part } from "./change.ts";
import { FactSet } from "./fact-set.ts";
import { bulleted, Fault } from "./fault.ts";
import type { EntityEdit, Goal } from "./goal.ts";
import type { Fact } from "./model.ts";
import { pause } from "./pause.ts";
import type { Platform, Snapshot } from "./platform.ts";

interface Shortfall {
  readonly missing: readonly Fact[];
  readonly lingering: readonly Fact[];
  /** Stored, though neither asked for nor there before. */
  readonly unexpected: readonly Fact[];
  readonly edits: readonly EntityEdit[];
}

export interface ReadBack<D, X> {
  readonly platform: Platform<D, X>;
  readonly parts: readonly Part<D>[];
  readonly goal: Goal<X>;
  /** What the write's reply says is stored. Where that is wrong, waiting will not help. */
  readonly reply: Snapshot<X> | undefined;
  readonly signal: AbortSignal;
  read(): Promise<Snapshot<X>>;
}

/** Returns a read that shows the goal, but for facts that no listing may show. Throws if there is none. */
export async function readBack<D, X>(job: ReadBack<D, X>): Promise<Snapshot<X>> {
  const { platform, parts, goal, reply, signal } = job;
  const lag = reply || !platform.lag ? { ms: 0, hiddenMs: 0 } : platform.lag;
  const started = Date.now();
  for (let delay = 100; ; delay = Math.min(delay * 2, 5_000)) {
    const stored = reply ?? (await job.read());
    const gap = shortfall(parts, goal, stored);
    const onlyMissing = gap.lingering.length + gap.unexpected.length + gap.edits.length === 0;
    if (onlyMissing && gap.missing.length === 0) return stored;

    const onlyHidden = onlyMissing && gap.missing.every((fact) => stored.hides?.(fact));
    const left = (onlyHidden ? lag.hiddenMs : lag.ms) - (Date.now() - started);
    if (left <= 0 && onlyHidden) return stored;
    if (left <= 0 || gap.unexpected.length > 0) throw mismatch(platform, gap, stored);
    await pause(Math.min(delay, left), signal);
  }
}

function shortfall<D, X>(parts: readonly Part<D>[], goal: Goal<X>, stored: Snapshot<X>): Shortfall {
  // What was there and stays declared is checked too, as a revoke can take more than it names.
  const staying = parts.flatMap(({ after }) => after?.wants ?? []).filter((fact) => goal.has(fact));
  const missing = [...new FactSet([...goal.adds, ...staying].filter((fact) => !stored.facts.has(fact)))];
  const watched = [
    ...parts.flatMap(({ after }) => after?.owns ?? []),
    ...missing.map(({ on, to }) => ({ on, to })),
  ];
  const found = watched.flatMap((scope) => stored.facts.within(scope));
  return {
    missing,
    lingering: goal.removes.within({ only: (fact) => stored.facts.has(fact) }),
    unexpected: [...new FactSet(found.filter((fact) => !goal.has(fact) && !goal.removes.has(fact)))],
    edits: [...goal.edits.values()].filter((edit) => !took(edit, stored)),
  };
}

function took<X>({ action, ref, settings }: EntityEdit, stored: Snapshot<X>): boolean {
  const entity = stored.entities?.get(ref.key);
  if (action === "drop" || !entity) return action === "drop" && !entity;
  return Object.entries(settings).every(([name, value]) => entity.settings[name] === value);
}

function mismatch<D, X>(platform: Platform<D, X>, gap: Shortfall, stored: Snapshot<X>): Fault {
  const describeEdit = ({ action, ref, settings }: EntityEdit): string => {
    const entity = stored.entities?.get(ref.key);
    if (action === "drop" || !entity)
      return `${platform.name(ref)} ${entity ? "still exists" : "does not exist"}`;
    const wrong = Object.entries(settings).filter(([name, value]) => entity.settings[name] !== value);
    const found = wrong.map(([name, value]) => `${name} ${entity.settings[name]}, not ${value}`);
    return `${platform.name(ref)} has ${found.join("; ")}`;
  };
  const sections: [string, string[]][] = [
    ["Granted, but not stored:", platform.describe(gap.missing)],
    ["Stored, but not asked for:", platform.describe(gap.unexpected)],
    ["Revoked, but still held:", platform.describe(gap.lingering)],
    ["Not as written:", gap.edits.map(describeEdit)],
  ];
  const advice =
    stored.partial ??
    (gap.unexpected.length > 0
      ? "If the server renames what was declared, declare it as stored."
      : "Check the operator's rights, and that nothing else manages this access; then run again.");
  const found = sections
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => title + bulleted(lines));
  return new Fault("The server does not hold what was written", [...found, advice].join("\n"), {
    at: ["grants"],
  });
}
