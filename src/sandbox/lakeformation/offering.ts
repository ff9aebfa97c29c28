import type { Offering } from "../simulator.ts";
import { LOGINS, type Login, lakeFormationSwitches, startLakeFormation } from "./index.ts";

export const lakeformation: Offering = {
  name: "lakeformation",
  logins: Object.fromEntries(Object.entries(LOGINS).map(([login, { may }]) => [login, may])),
  switches: lakeFormationSwitches,
  vendorVariables: /^AWS_/,
  start: ({ login, switches }) => startLakeFormation({ login: login as Login, switches }),
};
