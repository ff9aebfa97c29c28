import { existsSync } from "node:fs";
import { Fault } from "../../engine/fault.ts";
import { DEFAULT_POLICY } from "../options.ts";

const START_ONE = `start one: grantwise import --platform PLATFORM > ${DEFAULT_POLICY}`;

/** The policy that was named, or the usual one. `otherwise` is the way on for somebody who has neither. */
export function policyFile(named: string | undefined, otherwise = START_ONE): string {
  if (named !== undefined || existsSync(DEFAULT_POLICY)) return named ?? DEFAULT_POLICY;
  throw new Fault(`There is no ${DEFAULT_POLICY} here`, `Name a policy with -f, or ${otherwise}`);
}
