import { getOrCreate } from "../engine/collections.ts";
import { Engine } from "../engine/engine.ts";
import { Fault } from "../engine/fault.ts";
import { Lifeline } from "../engine/lifeline.ts";
import type { PlatformEntry } from "../platforms/entry.ts";
import { instancesOf } from "../schema/complete.ts";
import type { Schema, ValuesOf } from "../schema/schema.ts";
import { readSettings } from "../schema/settings.ts";
import { isKnown, type Values } from "../schema/value.ts";

type Entry = PlatformEntry<unknown, unknown>;

/** The provider's configuration, and an engine for each platform that has been used. */
export class Connections {
  readonly #stop = new AbortController();
  readonly #settings = new Map<string, ValuesOf<Schema>>();
  readonly #lifelines = new Map<string, Lifeline>();
  readonly #engines = new Map<Entry, Promise<Engine<unknown, unknown>>>();
  #config: Values = {};

  configure(config: Values): void {
    this.#config = config;
  }

  /** False while planning against a server whose address or login this same run will produce. */
  isKnown({ connection }: Entry): boolean {
    return isKnown(this.#config[connection] ?? null);
  }

  engine(entry: Entry): Promise<Engine<unknown, unknown>> {
    return getOrCreate(this.#engines, entry, async () => {
      const { signal } = this.#stop;
      const lifeline = getOrCreate(this.#lifelines, entry.connection, () => new Lifeline(signal));
      const platform = await entry.open(this.#settingsOf(entry), lifeline.signal);
      return new Engine(lifeline.sparing(platform), signal);
    });
  }

  stop(): void {
    this.#stop.abort(new Fault("Stopped", "The run was interrupted. Run it again to finish."));
  }

  async close(): Promise<void> {
    this.stop();
    await Promise.allSettled(
      [...this.#engines.values()].map(async (engine) => (await engine).platform.close?.()),
    );
  }

  #settingsOf(entry: Entry): ValuesOf<Schema> {
    const { connection, settings } = entry;
    if (!this.isKnown(entry)) {
      throw new Fault(
        `The provider's ${connection} block is not known yet`,
        "It depends on values that an apply will produce. Apply those first, with -target.",
        { kind: "unreachable" },
      );
    }
    const [given = {}] = instancesOf(this.#config[connection]);
    return getOrCreate(this.#settings, connection, () => readSettings(settings, given, process.env));
  }
}
