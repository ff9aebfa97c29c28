import type { Environment, Running } from "./sandbox.ts";
import type { Offering } from "./simulator.ts";

/** Lines for a POSIX shell. */
export function shellLines(changes: Environment): string[] {
  return Object.entries(changes)
    .filter(([name]) => /^\w+$/.test(name))
    .map(([name, value]) =>
      value === undefined ? `unset ${name}` : `export ${name}='${value.replaceAll("'", String.raw`'\''`)}'`,
    );
}

export function runningLines({ offering, login, simulator }: Running): string[] {
  return [`${offering.name} is at ${simulator.url}. Logins:`, ...loginLines(offering, login)];
}

export function offeringLines(offering: Offering): string[] {
  const switches = Object.entries(offering.switches).flatMap(
    ([name, { description, values, default: usual }]) => [
      `    ${name}=${values.join("|")} (default ${usual})`,
      `        ${description}`,
    ],
  );
  const logins = loginLines(offering, Object.keys(offering.logins)[0]);
  return [`${offering.name} logins:`, ...logins, `${offering.name} switches:`, ...switches];
}

function loginLines({ logins }: Offering, chosen: string | undefined): string[] {
  const width = Math.max(...Object.keys(logins).map((name) => name.length));
  return Object.entries(logins).map(
    ([name, description]) => `  ${name === chosen ? "*" : " "} ${name.padEnd(width)}  ${description}`,
  );
}
