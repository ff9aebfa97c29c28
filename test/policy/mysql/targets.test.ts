import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { apply, hasDrift, plan } from "../../../src/index.ts";
import { loadPolicy } from "../../../src/policy/file/load.ts";
import { access } from "../../../src/policy/questions.ts";
import { door } from "../../conformance/policy.ts";
import { policyFile } from "../../conformance/policy-stage.ts";
import { can, connecting } from "../../platforms/mysql/support.ts";
import { DelayProxy } from "../../support/delay-proxy.ts";
import { useMysql } from "../../support/mysql.ts";

describe.each(["mysql-8.4", "mariadb"] as const)("%s", (name) => {
  const server = useMysql(name);
  const policy = (owns = {}) => door("mysql", { principals: ["app*"], ...owns }, connecting(server));
  const held = async (account = "app") =>
    (await server.grants(account))
      .flatMap((line) => (/USAGE/.test(line) ? [] : line.replace(/`|GRANT | TO .*/g, "")))
      .sort();
  const reads = (on: object, to = "app@%") => ({ to, on, privileges: ["SELECT"] });
  const summaries = ({ errors }: { errors: readonly { summary: string }[] }) =>
    errors.map(({ summary }) => summary);

  beforeEach(async () => {
    await server.reset();
    await server.sql(`CREATE USER app, app2; CREATE DATABASE my_shop;
      ${["order_a", "order_b", "orderxc"].map((table) => `CREATE TABLE my_shop.${table} (id INT)`).join(";")}`);
  });

  test("* expands against live objects, and _ is a plain character", async () => {
    await policy().converge([reads({ table: "*.order_*" }), reads({ database: "my_shop" }, "app2@%")]);
    expect(await held()).toEqual(["SELECT ON my_shop.order_a", "SELECT ON my_shop.order_b"]);
    expect(await held("app2")).toEqual(["SELECT ON my\\_shop.*"]);
  });

  test("a pattern or an exception that matches nothing is an error only while the plan revokes", async () => {
    const slips = policy({ except: { principals: ["apq2"], objects: [{ table: "my_shop.gone" }] } });
    const lines = [reads({ table: "my_shop.odrer_*" })];
    expect(await slips.plan(lines)).toMatchObject({ errors: [], warnings: { length: 3 } });
    await server.sql("GRANT SELECT ON my_shop.order_a TO app");
    expect(summaries(await slips.plan(lines))).toEqual(
      ["table:my_shop.odrer_*", "apq2", "table:my_shop.gone"].map((pattern) => `${pattern} matches nothing`),
    );
  });

  test("a pattern that expands into an exception is refused", async () => {
    const planned = await policy({ except: { objects: [{ table: "my_shop.order_b" }] } }).plan([
      reads({ table: "my_shop.order*" }),
    ]);
    expect(summaries(planned)).toEqual(["app@% on table:my_shop.order_b is outside owns"]);
  });

  test("a missing grantee is an error at its line, and nothing is written", async () => {
    const { outcome, remaining } = await policy().apply([
      reads({ database: "a" }),
      reads({ database: "a" }, "app3@%"),
    ]);
    expect([outcome, await held()]).toEqual(["refused", []]);
    expect(remaining[0].errors).toMatchObject([
      { summary: "`app3`@`%` does not exist", line: expect.any(Number) },
    ]);
  });

  test("an additive line outside owns takes nothing else away, and * owns no reserved account", async () => {
    await server.sql("CREATE USER other; GRANT INSERT ON a.* TO other");
    await policy().converge([{ ...reads({ database: "a" }, "other@%"), additive: true }]);
    await policy({ principals: ["*"], except: { principals: ["other", "admin"] } }).expectSettled([]);
    expect(await held("other")).toEqual(["SELECT, INSERT ON a.*"]);
  });

  test("logins and roles are made with their grants in one apply, can be locked, and are never dropped", async () => {
    const grants = [
      { to: "app_new@%", roles: ["app_reader"], default: true },
      reads({ database: "my_shop" }, "app_reader"),
    ];
    await policy().converge({ roles: ["app_reader"], logins: ["app_new@%"], grants });
    const login = { username: "app_new", password: "example" };
    expect(await can(server, { ...login, password: "" }, "DO 1")).toBe(false);
    await server.sql("ALTER USER app_new IDENTIFIED BY 'example'");
    await policy().converge({ logins: ["app_new@%"], grants });
    expect(await can(server, login, "SELECT * FROM my_shop.order_a")).toBe(true);
    await policy().converge({ logins: [{ name: "app_new@%", locked: true }], grants: [] });
    await policy().converge([]);
    expect(await can(server, login, "DO 1")).toBe(false);
    expect(await held("app_new")).not.toContain("app_reader");
  });

  test("the operator's own login is locked only on purpose", async () => {
    const owns = { principals: ["admin"], objects: [{ database: "a" }] };
    const contents = { logins: [{ name: "admin@%", locked: true }], grants: [] };
    expect(summaries(await policy(owns).plan(contents))).toEqual(["This change would lock the operator out"]);
    const { outcome, plan } = await policy(owns).apply(contents, { allowLockout: true });
    expect(plan.targets[0].warnings).toMatchObject([{ summary: "The lock-out guard is off" }]);
    expect([outcome, await can(server, server.admin, "DO 1")]).toEqual(["applied", false]);
  });

  test("a failed grant holds back only the revokes of its principal or object", async () => {
    await server.sql("GRANT SELECT ON old.* TO app, app2");
    const { remaining } = await policy().apply([
      reads({ table: "my_shop.missing" }),
      reads({ database: "new" }, "app2@%"),
    ]);
    expect(summaries(remaining[0])).toEqual(["The table does not exist"]);
    expect([await held(), await held("app2")]).toEqual([["SELECT ON old.*"], ["SELECT ON new.*"]]);
  });

  test("an unattended apply that revokes most of a target needs maxRevokes", async () => {
    const lines = Array.from({ length: 12 }, (_, index) => reads({ database: `d${index}` }));
    await policy().converge(lines);
    expect(summaries((await policy().apply([])).remaining[0])).toEqual([
      "This would revoke 12 of the target's 12 grants",
    ]);
    expect((await policy().apply([], { maxRevokes: 11 })).outcome).toBe("refused");
    expect((await policy().apply([], { approve: () => false })).outcome).toBe("declined");
    expect(await held()).toHaveLength(12);
    await policy().converge([], { maxRevokes: 12 });
  });

  test("a plan sends as many statements for many grants as for one", async () => {
    const count = async (size: number) => {
      const lines = Array.from({ length: size }, (_, index) => reads({ database: `d${index}` }));
      return (await server.statementsDuring(() => policy().plan(lines))).length;
    };
    expect(await count(300)).toBe(await count(1));
  });

  test("a base that owned more warns of what is released, and one server under two addresses overlaps", async () => {
    await server.sql("GRANT SELECT ON old.* TO app2");
    const target = (principal: string, more = {}) => ({
      platform: "mysql",
      connection: { endpoint: server.endpoint, ...server.admin, ...more },
      owns: { principals: [principal] },
      grants: [],
    });
    const base = await policyFile({ version: 1, targets: { main: target("app*") } });
    const narrowed = await plan(await policyFile({ version: 1, targets: { main: target("app") } }), { base });
    expect(narrowed.targets[0].warnings[0].detail).toContain("app2@%: SELECT on database:old");

    const proxy = await DelayProxy.start(server.port, 0);
    onTestFinished(() => proxy.close());
    const twice = await policyFile({
      version: 1,
      targets: { a: target("app*"), b: target("app2", { endpoint: `127.0.0.1:${proxy.port}` }) },
    });
    expect(summaries((await plan(twice)).targets[1])).toEqual(["The targets a and b overlap"]);
  });

  test("an apply that is stopped among its writes has revoked nothing, and the next one finishes", async () => {
    await server.sql("GRANT SELECT ON old.* TO app");
    const lines = Array.from({ length: 450 }, (_, index) => reads({ database: `d${index}` }));
    const stop = new AbortController();
    const stopped = await policy().apply(lines, { signal: stop.signal, onProgress: () => stop.abort() });
    expect(stopped.outcome).toBe("failed");
    expect(stopped.remaining.some(hasDrift)).toBe(true);
    const between = await held();
    expect(between).toContain("SELECT ON old.*");
    expect(between).toHaveLength(201);
    await policy().converge(lines);
    expect(await held()).toHaveLength(450);
  });

  test("targets on one server are written in turn, and it is asked once for each identity", async () => {
    const target = (principal: string, login: object, size: number) => ({
      platform: "mysql",
      connection: { endpoint: server.endpoint, ...login },
      owns: { principals: [principal] },
      grants: Array.from({ length: size }, (_, index) => reads({ database: `d${index}` }, `${principal}@%`)),
    });
    const targets = { a: target("app", server.admin, 20), b: target("app2", server.root, 1) };
    const file = await policyFile({ version: 1, targets });
    const sent: number[] = [];
    expect((await apply(file, { onProgress: (count) => sent.push(count) })).outcome).toBe("applied");
    expect(sent).toEqual([20, 21]);
    const { rows } = await access((await loadPolicy(file)).targets, "app2");
    expect(rows.map((row) => `${row.target} ${row.ownedBy}`)).toEqual(["a b", "b b"]);
  });

  test("who-can refuses an unknown privilege, and says when it cannot see the object", async () => {
    expect((await policy().whoCan("table:my_shop.order_a", "selct")).errors[0].summary).toContain(
      "unknown privilege",
    );
    expect(summaries(await policy().whoCan("table:my_shop.order_a", "usage"))).toEqual([
      "USAGE is no privilege",
    ]);
    expect(summaries(await policy().whoCan("role:raeder"))).toEqual(["There is no role raeder"]);
    expect((await policy().whoCan("table:my_shop.gone")).unseen[0].text).toContain(
      "does not exist, or is hidden",
    );
  });

  test("a namesake's grants are a route, as the server has it", async () => {
    await server.sql(
      "CREATE USER app@'127.0.0.1' IDENTIFIED BY 'example'; GRANT SELECT ON my_shop.order_a TO app",
    );
    expect(await can(server, { username: "app", password: "example" }, "SELECT * FROM my_shop.order_a")).toBe(
      true,
    );
    expect((await policy().whoCan("table:my_shop.order_a")).rows).toContainEqual(
      expect.objectContaining({ principal: "app@127.0.0.1", via: ["account app@%"] }),
    );
  });
});
