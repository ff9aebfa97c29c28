import { describe } from "vitest";
import { conformance } from "../../conformance/suite.ts";
import { POSTGRESQL_SERVERS, usePostgresql } from "../../support/postgresql.ts";
import { postgresqlStage } from "./stage.ts";

const skips = { "ownership: data is deleted only by force": "what a role owns is never deleted" };

describe.each(POSTGRESQL_SERVERS)("%s", (name) => {
  const server = usePostgresql(name);
  describe.each(["admin", "root"] as const)("as %s", (login) => {
    conformance({ setUp: () => postgresqlStage(server, server[login]), skips });
  });
});
