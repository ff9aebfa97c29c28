import type { Offering } from "../simulator.ts";
import { type Login, lakeFormationLogins, lakeFormationSwitches, startLakeFormation } from "./index.ts";

export const lakeformation: Offering = {
  name: "lakeformation",
  logins: Object.fromEntries(Object.entries(lakeFormationLogins).map(([login, { may }]) => [login, may])),
  switches: lakeFormationSwitches,
  vendorVariables: /^AWS_/,
  start: ({ login, switches }) => startLakeFormation({ login: login as Login, switches }),
};
