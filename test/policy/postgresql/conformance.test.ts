import { policyConformance } from "../../conformance/policy.ts";
import { usePostgresql } from "../../support/postgresql.ts";
import { postgresqlPolicyStage } from "./stage.ts";

const server = usePostgresql("postgresql-18");

policyConformance({ setUp: () => postgresqlPolicyStage(server) });
