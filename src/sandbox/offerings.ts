import { adls } from "./adls/offering.ts";
import { databricks } from "./databricks/offering.ts";
import { lakeformation } from "./lakeformation/offering.ts";
import type { Offering } from "./simulator.ts";

/** The simulators that `grantwise sandbox` starts. */
export const offerings: readonly Offering[] = [databricks, adls, lakeformation];
