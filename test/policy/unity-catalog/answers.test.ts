import { expect, test } from "vitest";
import type { AnswerReport } from "../../../src/policy/questions.ts";
import { ENTRIES, FINANCE, LEDGER, ME } from "../../platforms/unity-catalog/support.ts";
import { target } from "./support.ts";

const owns = { objects: [{ table: ENTRIES.name }] };
const TABLE = `table:${ENTRIES.name}`;
const lines = ({ rows }: AnswerReport) =>
  rows.map(({ principal, privileges, object, via, condition, ownedBy }) =>
    [principal, privileges.join(), object, via.join(" > "), condition, ownedBy].filter(Boolean).join(" | "),
  );

test("who-can follows containers, nested groups, ALL_PRIVILEGES and ownership, and names a missing USE", async () => {
  const { policy, handle } = await target(owns, { login: "admin" });
  handle.setGrants(FINANCE, { "data-team": ["USE_CATALOG"], analysts: ["USE_SCHEMA", "READ_VOLUME"] });
  handle.setGrants(LEDGER, { "data-team": ["ALL_PRIVILEGES"] });
  handle.removeMember("data-team", "data-engineers");
  handle.setOwner(ENTRIES, ME);
  const answer = await policy.whoCan(TABLE, "select");
  const needs = "needs USE_CATALOG on catalog finance and USE_SCHEMA on schema finance.ledger";
  expect(lines(answer)).toEqual([
    "analyst@example.com | ALL_PRIVILEGES | schema:finance.ledger | group analysts > group data-team",
    "analysts | ALL_PRIVILEGES | schema:finance.ledger | group data-team",
    `auditors | SELECT | ${TABLE} | ${needs} | main`,
    "data-team | ALL_PRIVILEGES | schema:finance.ledger",
    `${ME} | ALL_PRIVILEGES | ${TABLE} | owner | ${needs}`,
  ]);
  expect(answer.unseen).toEqual([]);

  const all = lines(await policy.whoCan(TABLE));
  expect(all).toContain("admin@example.com | MANAGE | metastore | group metastore-admins > owner");
  expect(all.join()).not.toContain("READ_VOLUME");
  expect(lines(await policy.whoCan("catalog:finance", "SELECT"))).toContain(lines(answer)[2]);
});

test("those whom who-can gives MANAGE with no condition are those whom the server lets alter the grants", async () => {
  const { policy, handle } = await target(owns, { login: "admin" });
  handle.setGrant(ENTRIES, "account users", ["MANAGE"]);
  handle.addPrincipal({ kind: "user", name: "outsider@example.com" });
  const users = [ME, "admin@example.com", "analyst@example.com", "outsider@example.com"].sort();
  for (const analysts of [["USE_CATALOG"], ["ALL_PRIVILEGES"], ["USE_SCHEMA"]]) {
    handle.setGrant(FINANCE, "analysts", analysts);
    const { rows } = await policy.whoCan(TABLE, "MANAGE");
    const told = users.filter((user) =>
      rows.some(({ principal, condition }) => principal === user && !condition),
    );
    expect(told).toEqual(users.filter((user) => handle.mayAlter(user, ENTRIES)));
  }
});

test("a slip in the privilege or the object does not read as nobody", async () => {
  const { policy } = await target(owns, { login: "admin" });
  expect((await policy.whoCan(TABLE, "selct")).errors[0].detail).toContain("SELECT");
  expect((await policy.whoCan(`${TABLE}s`)).unseen[0].text).toBe(`There is no table ${ENTRIES.name}s.`);
});

test("the owner of a schema is shown what the catalog passes down, and told what it cannot see", async () => {
  const { policy, handle } = await target(owns);
  handle.setGrant(FINANCE, "data-engineers", ["USE_CATALOG"]);
  handle.setOwner(LEDGER, ME);
  const { rows, unseen } = await policy.whoCan(TABLE, "SELECT");
  expect(rows).toContainEqual(expect.objectContaining({ principal: "analysts", object: "catalog:finance" }));
  expect(unseen.map(({ text }) => text)).toEqual([
    expect.stringContaining("groups is hidden"),
    expect.stringContaining("the grants of others on catalog finance."),
  ]);
});

test("access finds what comes through groups and ownership, and nothing once that is gone", async () => {
  const { policy, handle } = await target(owns, { login: "admin" });
  const analyst = "analyst@example.com";
  handle.setOwner({ type: "external_location", name: "landing" }, analyst);
  expect(lines(await policy.access("Analyst@example.com"))).toEqual([
    `${analyst} | SELECT,USE_CATALOG,USE_SCHEMA | catalog:finance | group analysts`,
    `${analyst} | ALL_PRIVILEGES,MANAGE | external_location:landing | owner`,
  ]);
  handle.setOwner({ type: "external_location", name: "landing" }, ME);
  handle.removeMember("analysts", analyst);
  expect(await policy.access(analyst)).toMatchObject({ rows: [], unseen: [], errors: [] });
});
