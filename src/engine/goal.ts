import { Overlay } from "./fact-set.ts";
import type { Entity, Ref, WantedEntity } from "./model.ts";
import type { Snapshot } from "./platform.ts";

/** An update holds only the settings that differ. */
export interface EntityEdit extends Entity {
  readonly action: "create" | "update" | "drop";
  readonly secrets: Readonly<Record<string, string>>;
}

/** What a unit should hold afterwards: what it holds now, with `adds`, `removes` and `edits` laid over it. */
export class Goal<X> extends Overlay {
  readonly live: Snapshot<X>;
  readonly edits = new Map<string, EntityEdit>();

  constructor(live: Snapshot<X>) {
    super(live.facts);
    this.live = live;
  }

  get isEmpty(): boolean {
    return this.adds.size + this.removes.size + this.edits.size === 0;
  }

  want({ ref, settings, secrets }: Omit<WantedEntity, "tenure">): void {
    const current = this.live.entities?.get(ref.key);
    const earlier = this.edits.get(ref.key);
    const differing = Object.entries(settings).filter(([name, value]) => current?.settings[name] !== value);
    const edit: EntityEdit = {
      action: current ? "update" : "create",
      ref,
      settings: { ...earlier?.settings, ...Object.fromEntries(differing) },
      secrets: { ...earlier?.secrets, ...secrets },
    };
    const changes = Object.keys(edit.settings).length + Object.keys(edit.secrets).length;
    if (!current || changes > 0) this.edits.set(ref.key, edit);
    else this.edits.delete(ref.key);
  }

  drop(ref: Ref): void {
    if (!this.live.entities?.has(ref.key)) return;
    this.edits.set(ref.key, { action: "drop", ref, settings: {}, secrets: {} });
  }

  drops(ref: Ref): boolean {
    return this.edits.get(ref.key)?.action === "drop";
  }

  edited(action: EntityEdit["action"]): EntityEdit[] {
    return [...this.edits.values()].filter((edit) => edit.action === action);
  }
}
