import type { AdlsSwitches } from "./switches.ts";
import type { Tenant } from "./tenant.ts";
import type { Tokens } from "./tokens.ts";

/** Everything that the simulated services hold. */
export interface Cloud {
  readonly tenant: Tenant;
  readonly tokens: Tokens;
  readonly switches: AdlsSwitches;
}

export const originOf = (request: { readonly url: string }): string => new URL(request.url).origin;
