import { describe } from "vitest";
import { conformance } from "../../conformance/suite.ts";
import { MYSQL_SERVERS, useMysql } from "../../support/mysql.ts";
import { mysqlStage } from "./stage.ts";

describe.each(MYSQL_SERVERS)("%s", (name) => {
  const server = useMysql(name);
  describe.each(["admin", "root"] as const)("as %s", (login) => {
    conformance({ setUp: () => mysqlStage(server, server[login]) });
  });
  if (name === "mysql-8.4") {
    describe("under Terraform", () => {
      conformance({ setUp: () => mysqlStage(server, server.admin), driver: "terraform" });
    });
  }
});
