import type { Offering } from "../simulator.ts";
import { type DatabricksOptions, databricksLogins, databricksSwitches, startDatabricks } from "./index.ts";

export const databricks: Offering = {
  name: "databricks",
  logins: Object.fromEntries(
    Object.entries(databricksLogins).map(([name, login]) => [name, login.description]),
  ),
  switches: databricksSwitches,
  // The vendor's clients also log in with Azure's and Google's variables.
  vendorVariables: /^(DATABRICKS_|ARM_|GOOGLE_CREDENTIALS$)/,
  start: (options) => startDatabricks(options as DatabricksOptions),
};
