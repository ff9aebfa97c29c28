import { FactSet } from "../../src/engine/fact-set.ts";
import { Fault } from "../../src/engine/fault.ts";
import { type Fact, fact, ref } from "../../src/engine/model.ts";
import type { Platform, Snapshot, Step } from "../../src/engine/platform.ts";

export interface Wish {
  readonly unit?: string;
  readonly to: string;
  readonly names: readonly string[];
}

export type Write = { readonly add: boolean; readonly fact: Fact };

export const held = (to: string, name: string, unit = "one"): Fact =>
  fact(ref("thing", unit), ref("user", to), name);

/** A server in memory, whose habits each test sets. */
export class ToyPlatform implements Platform<Wish, undefined, Write> {
  readonly stored = new FactSet();
  readonly batches: string[][] = [];
  reads = 0;
  focusedReads?: number;
  lag?: { ms: number; hiddenMs: number };
  guard: Platform<Wish, undefined>["guard"] = () => ({ kind: "unaffected" });
  /** What the server makes of a write. */
  carryOut = ({ add, fact: each }: Write): void => (add ? this.stored.add(each) : this.stored.delete(each));
  /** What a read shows of what is stored. */
  show = (facts: Fact[]): Pick<Snapshot<undefined>, "facts" | "hides"> => ({ facts: new FactSet(facts) });

  async place(declared: Wish) {
    return [{ unit: declared.unit ?? "one", declared }];
  }

  async read(unit: string) {
    this.reads += 1;
    return { ...this.show(this.stored.within({ on: ref("thing", unit) })), context: undefined };
  }

  resolve({ unit = "one", to, names }: Wish) {
    const owns = [{ on: ref("thing", unit), to: ref("user", to) }];
    return { subject: to, owns, wants: names.map((name) => held(to, name, unit)) };
  }

  steps({ adds, removes }: { adds: FactSet; removes: FactSet }): Step<Write>[] {
    const step = (add: boolean) => (each: Fact) => ({
      request: { add, fact: each },
      text: `${add ? "+" : "-"}${this.describe([each])}`,
    });
    return [...[...adds].map(step(true)), ...[...removes].map(step(false))];
  }

  exclusively: Platform<Wish, undefined, Write>["exclusively"] = (unit, work) =>
    work({
      read: () => this.read(unit),
      write: async (steps) => {
        this.batches.push(steps.map(({ text }) => text));
        for (const { request } of steps) {
          if (request.fact.name === "refused") throw new Fault("Refused", "The server said no.");
          this.carryOut(request);
        }
        return undefined;
      },
    });

  describe(facts: readonly Fact[]): string[] {
    return facts.map(({ to, name }) => `${to.path[0]}:${name}`);
  }

  name(): string {
    return "thing";
  }

  get all(): string[] {
    return this.describe([...this.stored]).sort();
  }
}
