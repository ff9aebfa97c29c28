import { type Settings, Switches } from "../switches.ts";
import { Catalog } from "./catalog.ts";
import { Holdings } from "./holdings.ts";
import { Identities } from "./identities.ts";
import { indexesOf } from "./indexes.ts";
import { lakeFormationSwitches } from "./switches.ts";

export type LakeFormationSettings = Settings<typeof lakeFormationSwitches>;

/** Everything that the simulated services hold. */
export class Lake {
  readonly switches: Switches<typeof lakeFormationSwitches>;
  readonly identities = new Identities();
  readonly objects = new Catalog();
  readonly holdings = new Holdings((slot) => indexesOf(this.identities.accounts, slot));
  /** Who was ever granted CREATE_DATABASE, and where, by `index.heldOn`. */
  readonly databaseCreators = new Set<string>();
  #clockOffset = 0;

  constructor(settings?: LakeFormationSettings) {
    this.switches = new Switches(lakeFormationSwitches, settings);
  }

  now(): number {
    return Date.now() + this.#clockOffset;
  }

  advanceClock(ms: number): void {
    this.#clockOffset += ms;
  }
}
