import { Fault } from "../../engine/fault.ts";
import { type Fact, fact, type Ref, ref } from "../../engine/model.ts";

const FORMAT = 1;

/** What a block remembers in Terraform's private data, which users never see. */
export interface Memory {
  /** Entries that the guard kept, so that another identity does not take them for drift. */
  readonly kept?: readonly Fact[];
  readonly unverified?: readonly Fact[];
  readonly pinned?: readonly Fact[];
  /** The workspace or account in which it was applied. */
  readonly realm?: string;
  /** A digest of what was last applied, held while the state shows drift in its place. */
  readonly applied?: string;
  /** The computed sets that the last apply had in its configuration. */
  readonly configured?: readonly string[];
  /** Only in a plan: the token of the block, by which a replacement's second call is known. */
  readonly block?: string;
  /** Only in a plan: what its destroy must leave, as a block that the apply may not see declares it. */
  readonly spared?: readonly Fact[];
  /** Only in a plan: see `Transition`. */
  readonly moved?: boolean;
}

type StoredRef = [kind: string, ...path: string[]];
type StoredFact = Pick<Fact, "name" | "option" | "column"> & {
  on: StoredRef;
  to: StoredRef;
  grantor?: StoredRef;
};
type FactLists = "kept" | "unverified" | "pinned" | "spared";
type Stored = Omit<Memory, FactLists> & { format: number } & { [List in FactLists]?: StoredFact[] };

/** The vendors' providers keep a JSON object here, and leave alone a key that they do not know. */
export function recall(data: Uint8Array): Memory {
  const stored: Stored | undefined = JSON.parse(Buffer.from(data).toString() || "null")?.grantwise;
  if (!stored) return {};
  const { format, kept, unverified, pinned, spared, ...plain } = stored;
  if (format > FORMAT) {
    throw new Fault("This state was written by a newer Grantwise", "Install that release, or a later one.");
  }
  return {
    ...plain,
    kept: kept?.map(revive),
    unverified: unverified?.map(revive),
    pinned: pinned?.map(revive),
    spared: spared?.map(revive),
  };
}

export function remember({ kept, unverified, pinned, spared, ...plain }: Memory): Uint8Array {
  const list = (facts: readonly Fact[] | undefined): StoredFact[] | undefined =>
    facts?.length ? facts.map(store) : undefined;
  const stored = {
    ...plain,
    kept: list(kept),
    unverified: list(unverified),
    pinned: list(pinned),
    spared: list(spared),
  };
  if (Object.values(stored).every((value) => value === undefined)) return Buffer.from("null");
  return Buffer.from(JSON.stringify({ grantwise: { format: FORMAT, ...stored } }));
}

function store({ on, to, name, option, column, grantor }: Fact): StoredFact {
  const flat = ({ kind, path }: Ref): StoredRef => [kind, ...path];
  return { on: flat(on), to: flat(to), name, option, column, grantor: grantor && flat(grantor) };
}

function revive({ on, to, name, option, column, grantor }: StoredFact): Fact {
  return fact(ref(...on), ref(...to), name, { option, column, grantor: grantor && ref(...grantor) });
}
