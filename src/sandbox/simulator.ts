import type { Settings, SwitchTable } from "./switches.ts";

/** A cloud service that is running on loopback. */
export interface Simulator {
  readonly url: string;
  /** The vendor's environment variables that point a client at it, logged in as its default user. */
  readonly env: Readonly<Record<string, string>>;
  /** Every request so far, oldest first. */
  readonly requests: readonly SeenRequest[];
  close(): Promise<void>;
}

export interface SeenRequest {
  readonly method: string;
  /** The path and the query. */
  readonly url: string;
}

/** A simulator as `grantwise sandbox` offers it. */
export interface Offering {
  /** Lower case, as typed in `--login NAME=...` and `--switch NAME.switch=...`. */
  readonly name: string;
  /** Who one can be, and what each may do. The first is the default. */
  readonly logins: Readonly<Record<string, string>>;
  readonly switches: SwitchTable;
  /** Matches the vendor's environment variables that could lead a command to the real service. */
  readonly vendorVariables: RegExp;
  /** The login and the settings have been checked against the lists above. */
  start(options: { readonly login: string; readonly switches: Settings }): Promise<Simulator>;
}
