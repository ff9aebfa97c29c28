export type SwitchValue = string | number | boolean;

/** A behaviour that the vendor leaves undocumented or that varies, so a client must cope with each value. */
export interface Switch<Value extends SwitchValue = SwitchValue> {
  readonly description: string;
  readonly values: readonly Value[];
  readonly default: Value;
}

export type SwitchTable = Readonly<Record<string, Switch>>;

export type Settings<Table extends SwitchTable = SwitchTable> = {
  readonly [Name in keyof Table]?: Table[Name]["values"][number];
};

export function choice<const Value extends SwitchValue>(
  description: string,
  values: readonly Value[],
  byDefault: NoInfer<Value>,
): Switch<Value> {
  return { description, values, default: byDefault };
}

export function flag(description: string, byDefault = false): Switch<boolean> {
  return choice(description, [false, true], byDefault);
}

/** Every way to move exactly one switch off its default: the runs of a conformance suite. */
export function eachAlone<Table extends SwitchTable>(table: Table): Settings<Table>[] {
  return Object.entries(table).flatMap(([name, { values, default: byDefault }]) =>
    values.filter((value) => value !== byDefault).map((value) => ({ [name]: value }) as Settings<Table>),
  );
}

/** The current position of a simulator's switches. */
export class Switches<Table extends SwitchTable = SwitchTable> {
  readonly #table: Table;
  readonly #moved = new Map<string, SwitchValue>();

  constructor(table: Table, settings: Settings<Table> = {}) {
    this.#table = table;
    this.set(settings);
  }

  get<Name extends keyof Table & string>(name: Name): Table[Name]["values"][number] {
    return this.#moved.get(name) ?? switchNamed(this.#table, name).default;
  }

  /** Takes effect from the next request on. */
  set(settings: Settings<Table>): void {
    for (const [name, value] of Object.entries(settings)) {
      if (value !== undefined) this.#moved.set(name, parseSetting(this.#table, name, String(value)));
    }
  }

  reset(): void {
    this.#moved.clear();
  }
}

/** The value that `text` names, or a RangeError that lists the choices. */
export function parseSetting(table: SwitchTable, name: string, text: string): SwitchValue {
  const { values } = switchNamed(table, name);
  const value = values.find((candidate) => String(candidate).toLowerCase() === text.toLowerCase());
  if (value === undefined) {
    throw new RangeError(`Switch ${name} cannot be "${text}". Use one of: ${values.join(", ")}.`);
  }
  return value;
}

function switchNamed(table: SwitchTable, name: string): Switch {
  const found = Object.hasOwn(table, name) ? table[name] : undefined;
  if (!found) {
    throw new RangeError(`There is no switch "${name}". Use one of: ${Object.keys(table).join(", ")}.`);
  }
  return found;
}
