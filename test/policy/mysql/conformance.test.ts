import { describe } from "vitest";
import { policyConformance } from "../../conformance/policy.ts";
import { useMysql } from "../../support/mysql.ts";
import { mysqlPolicyStage } from "./stage.ts";

describe.each(["mysql-8.4", "mariadb"] as const)("%s", (name) => {
  const server = useMysql(name);
  policyConformance({ setUp: () => mysqlPolicyStage(server) });
});
