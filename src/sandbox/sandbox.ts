import type { Offering, Simulator } from "./simulator.ts";
import { parseSetting, type Settings } from "./switches.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** As typed on the command line. */
export interface Choices {
  /** Each `SIMULATOR=LOGIN`. */
  readonly logins: readonly string[];
  /** Each `SIMULATOR.SWITCH=VALUE`. */
  readonly switches: readonly string[];
}

export interface Running {
  readonly offering: Offering;
  readonly login: string;
  readonly simulator: Simulator;
}

export interface Sandbox {
  readonly running: readonly Running[];
  /** What to change in the caller's environment. A variable that is undefined here must go. */
  readonly changes: Environment;
  close(): Promise<void>;
}

/** Starts every simulator, or none: a choice that makes no sense is a RangeError before any starts. */
export async function openSandbox(
  offerings: readonly Offering[],
  choices: Choices,
  env: Environment,
): Promise<Sandbox> {
  const logins = new Map(choices.logins.map((text) => parseLogin(offerings, text)));
  const settings = choices.switches.map((text) => parseSwitch(offerings, text));

  const running: Running[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(running.map(({ simulator }) => simulator.close()));
  };
  try {
    for (const offering of offerings) {
      const login = logins.get(offering) ?? Object.keys(offering.logins)[0] ?? "";
      const switches = Object.assign(
        {},
        ...settings.flatMap(([owner, set]) => (owner === offering ? [set] : [])),
      );
      running.push({ offering, login, simulator: await offering.start({ login, switches }) });
    }
  } catch (error) {
    await close();
    throw error;
  }
  return { running, changes: changesTo(env, running), close };
}

function changesTo(env: Environment, running: readonly Running[]): Environment {
  // Windows ignores the case of a variable's name.
  const real = Object.keys(env).filter((name) =>
    running.some(({ offering }) => offering.vendorVariables.test(name.toUpperCase())),
  );
  const unproxied = [env.no_proxy || env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  const proxied = Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name));
  return Object.assign(
    Object.fromEntries(real.map((name) => [name, undefined])),
    proxied && !unproxied.startsWith("*,") ? { no_proxy: unproxied, NO_PROXY: unproxied } : {},
    ...running.map(({ simulator }) => simulator.env),
  );
}

function parseLogin(offerings: readonly Offering[], text: string): [Offering, string] {
  const [, name, login] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !login)
    throw new RangeError(`Write the login "${text}" as SIMULATOR=LOGIN, such as databricks=admin.`);
  const offering = offeringNamed(offerings, name);
  const known = Object.keys(offering.logins);
  const found = known.find((candidate) => candidate.toLowerCase() === login.trim().toLowerCase());
  if (!found)
    throw new RangeError(`${offering.name} has no login "${login}". Use one of: ${known.join(", ")}.`);
  return [offering, found];
}

function parseSwitch(offerings: readonly Offering[], text: string): [Offering, Settings] {
  const [, name, key, value] = /^([^.=]+)\.([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !key || !value) {
    throw new RangeError(
      `Write the switch "${text}" as SIMULATOR.SWITCH=VALUE, such as databricks.pages=empty.`,
    );
  }
  const offering = offeringNamed(offerings, name);
  return [offering, { [key.trim()]: parseSetting(offering.switches, key.trim(), value.trim()) }];
}

function offeringNamed(offerings: readonly Offering[], name: string): Offering {
  const found = offerings.find((offering) => offering.name === name.trim().toLowerCase());
  if (found) return found;
  const known = offerings.map((offering) => offering.name).join(", ");
  throw new RangeError(`There is no simulator "${name}". Use one of: ${known}.`);
}
