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
  /** When an apply last wrote it, on a platform whose reads lag. */
  readonly writtenAt?: number;
  /** A digest of what was last applied, held while the state shows drift in its place. */
  readonly applied?: string;
  /** The computed sets that the last apply had in its configuration. */
  readonly configured?: readonly string[];
  /** Only in a plan: the token of the block, by which a replacement's second call is known. */
  readonly block?: string;
  /** Only in a plan: what its destroy must leave, as a block that the apply may not see declares it. */
  readonly spared?: readonly Fact[];
  /** Only in a plan: what its destroy was shown to revoke. */
  readonly foreseen?: readonly Fact[];
  /** Only in a plan: see `Transition`. */
  readonly moved?: boolean;
}

type StoredRef = [kind: string, ...path: string[]];
type StoredFact = Pick<Fact, "name" | "option" | "column"> & {
  on: StoredRef;
  to: StoredRef;
};
const FACT_LISTS = ["kept", "unverified", "pinned", "spared", "foreseen"] as const;
type FactList = (typeof FACT_LISTS)[number];
type Stored = Omit<Memory, FactList> & { format: number } & { [List in FactList]?: StoredFact[] };

/** The vendors' providers keep a JSON object here, and leave alone a key that they do not know. */
export function recall(data: Uint8Array): Memory {
  try {
    return memoryOf(JSON.parse(Buffer.from(data).toString() || "null")?.grantwise);
  } catch (cause) {
    if (cause instanceof Fault) throw cause;
    throw new Fault(
      "The private data of this block's state is damaged",
      "Restore the state, or run `terraform state rm` on the block and import it again.",
      { cause },
    );
  }
}

function memoryOf(stored: Stored | undefined): Memory {
  if (!stored) return {};
  const { format, ...members } = stored;
  if (format > FORMAT) {
    throw new Fault("This state was written by a newer Grantwise", "Install that release, or a later one.");
  }
  const plain: Omit<Memory, FactList> = members;
  return { ...plain, ...Object.fromEntries(FACT_LISTS.map((list) => [list, stored[list]?.map(revive)])) };
}

export function remember(memory: Memory): Uint8Array {
  const lists = FACT_LISTS.map((list) => [list, memory[list]?.length ? memory[list].map(store) : undefined]);
  const stored = { ...memory, ...Object.fromEntries(lists) };
  if (Object.values(stored).every((value) => value === undefined)) return Buffer.from("null");
  return Buffer.from(JSON.stringify({ grantwise: { format: FORMAT, ...stored } }));
}

function store({ on, to, name, option, column }: Fact): StoredFact {
  const flat = ({ kind, path }: Ref): StoredRef => [kind, ...path];
  return { on: flat(on), to: flat(to), name, option, column };
}

function revive({ on, to, name, option, column }: StoredFact): Fact {
  return fact(ref(...on), ref(...to), name, { option, column });
}
