import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { inspect } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { createConnector } from "../../../src/platforms/mysql/client/connector.ts";
import { selfSignedCertificate } from "../../../src/support/certificate.ts";
import { faultOf, listen, temporaryFolder, trustByDefault } from "../../connect/support/loopback.ts";
import { forward, httpProxy, socksProxy } from "../../connect/support/proxies.ts";
import { MYSQL_SERVERS, useMysql } from "../../support/mysql.ts";
import { type Given, open, row, settingsOf } from "./connection/support.ts";

// A password login must not pay for loading these.
vi.mock("@aws-sdk/credential-providers", () => expect.unreachable());
vi.mock("@aws-sdk/rds-signer", () => expect.unreachable());
vi.mock("@azure/identity", () => expect.unreachable());

const WHO = "SELECT CURRENT_USER() AS account";

describe.each(MYSQL_SERVERS)("on %s", (name) => {
  const server = useMysql(name);
  const as = (username: string, password: string): Given => ({
    endpoint: server.endpoint,
    username,
    password,
  });

  test("logs in over TCP and over the socket, with a password that the server has not cached", async () => {
    await server.sql(
      "CREATE USER tcp@'%' IDENTIFIED BY 'pä ß'; CREATE USER pipe@localhost IDENTIFIED BY 'pä ß'",
    );
    expect(await row(as("tcp", "pä ß"), WHO)).toEqual({ account: "tcp@%" });
    const overSocket = { ...as("pipe", "pä ß"), endpoint: server.socket };
    expect(await row(overSocket, WHO)).toEqual({ account: "pipe@localhost" });
  });

  test("gives text, big numbers and JSON unchanged, several statements at a time", async () => {
    const connection = await open({ endpoint: server.endpoint, ...server.admin });
    const [results] = await connection.query(
      `SELECT CHAR_LENGTH('🔑') = 1 AS whole, '🔑' AS text; SELECT 9007199254740993 AS big, JSON_ARRAY(1) AS json`,
    );
    expect(results).toMatchObject([[{ text: "🔑" }], [{ big: "9007199254740993", json: "[1]" }]]);
    expect(Number((results as { whole: unknown }[][])[0]?.[0]?.whole)).toBe(1);
  });

  test("tells the server that it will send no local file", async () => {
    await server.sql("SET GLOBAL local_infile = ON; CREATE DATABASE files; CREATE TABLE files.t (line TEXT)");
    const connection = await open({ endpoint: server.endpoint, ...server.root });
    await expect(
      connection.query("LOAD DATA LOCAL INFILE 'absent' INTO TABLE files.t"),
    ).rejects.toMatchObject({
      errno: server.flavor === "mariadb" ? 4166 : 3948,
    });
  });

  test.each([
    ["wrong", "", "hunter2", "The server refused the login", "password"],
    ["strict", "REQUIRE SSL", "right-one", "The server refused the login", "password"],
    ["locked", "ACCOUNT LOCK", "right-one", "The account is locked", "username"],
    ["expired", "PASSWORD EXPIRE", "right-one", "The password has expired", "password"],
  ])("explains a refused login once: %s", async (user, clause, password, summary, at) => {
    await server.sql(`CREATE USER ${user}@'%' IDENTIFIED BY 'right-one' ${clause}`);
    const proxy = await socksProxy({ to: server.port });
    const fault = await faultOf(open({ ...as(user, password), proxy: `socks5://${proxy.address}` }));
    expect(fault).toMatchObject({ summary, at: [at], kind: undefined });
    expect(fault.detail).toContain(server.endpoint);
    expect(inspect(fault)).not.toContain(password);
    expect(proxy.requests).toHaveLength(1);
  });

  test("sets conn_params as session variables", async () => {
    const conn_params = {
      lock_wait_timeout: "7",
      time_zone: "'+02:00'",
      charset: "utf8mb4",
      timeout: "1m30s",
    };
    const given = { endpoint: server.endpoint, ...server.admin, conn_params };
    const found = await row(given, "SELECT @@lock_wait_timeout AS wait, @@time_zone AS zone");
    expect(found).toEqual({ wait: "7", zone: "+02:00" });
  });
});

describe("with a server", () => {
  const server = useMysql("mysql-8.4");
  const admin = (): Given => ({ endpoint: server.endpoint, ...server.admin });
  const account = { account: "admin@%" };

  test("reaches an IPv6 address and a name", async () => {
    const port = await forward(server.port, { host: "::1" });
    expect(await row({ ...admin(), endpoint: `[::1]:${port}` }, WHO)).toEqual(account);
    expect(await row({ ...admin(), endpoint: ` localhost:${server.port}\n` }, WHO)).toEqual(account);
  });

  test("tries again until the server is back", async () => {
    const endpoint = `127.0.0.1:${await forward(server.port, { drops: 2 })}`;
    expect(await row({ ...admin(), endpoint, connect_retry_timeout_sec: 60 }, WHO)).toEqual(account);
  });

  test("a connection outlives the signal that it was opened with, and the process outlives the connection", async () => {
    const stop = new AbortController();
    const connection = await open(admin(), stop.signal);
    stop.abort();
    await connection.ping();
    await server.sql(`KILL ${connection.threadId}`);
    await vi.waitFor(() => expect(connection.ping()).rejects.toMatchObject({ fatal: true }));
  });

  test.each([
    ["no_such_variable", "1", "Unknown system variable"],
    ["password", "'changed'", "Unknown system variable"],
    ["time_zone", "'+00:00'; DO 1", "Unknown or incorrect time zone"],
  ])("names the session variable %s that the server refuses", async (name, value, found) => {
    const fault = await faultOf(open({ ...admin(), conn_params: { [name]: value } }));
    expect(fault).toMatchObject({ at: ["conn_params", name], detail: expect.stringContaining(found) });
  });

  describe.each(["socks5", "socks5h", "http", "https"])("through a %s proxy", (scheme) => {
    const start = (options: { refusal?: number; coalesce?: boolean } = {}) => {
      const certificate = scheme === "https" ? selfSignedCertificate(["127.0.0.1"]) : undefined;
      if (certificate) trustByDefault(certificate.cert);
      const serve = scheme.startsWith("socks") ? socksProxy : httpProxy;
      return serve({ to: server.port, credentials: "ci:p@ss/word", certificate, ...options });
    };
    const through = (address: string, password = "p%40ss%2Fword"): Given => ({
      ...admin(),
      endpoint: "db.test",
      proxy: `${scheme}://ci:${password}@${address}`,
      connect_retry_timeout_sec: 0,
    });

    test.each([false, true])(
      "the proxy resolves the name (greeting in the same packet: %s)",
      async (coalesce) => {
        const proxy = await start({ coalesce });
        expect(await row(through(proxy.address), WHO)).toEqual(account);
        expect(proxy.requests).toEqual(["db.test:3306"]);
      },
    );

    test("wrong credentials are final, and are not shown", async () => {
      const fault = await faultOf(open(through((await start()).address, "hunter2")));
      expect(fault).toMatchObject({ at: ["proxy"], kind: undefined });
      expect(fault.detail).toMatch(/authentication/i);
      expect(inspect(fault, { depth: null })).not.toContain("hunter2");
    });

    test("a rule is final, and a server that is down is not", async () => {
      const [forbidden, down] = scheme.startsWith("socks") ? [2, 5] : [403, 502];
      const refusedWith = async (refusal?: number) =>
        faultOf(open(through((await start({ refusal })).address)));
      expect(await refusedWith(forbidden)).toMatchObject({ at: ["proxy"], kind: undefined });
      expect(await refusedWith(down)).toMatchObject({ at: ["proxy"], kind: "unreachable" });
    });
  });

  test("an https proxy with an untrusted certificate is sent nothing", async () => {
    const proxy = await httpProxy({ to: server.port, certificate: selfSignedCertificate(["127.0.0.1"]) });
    const fault = await faultOf(open({ ...admin(), proxy: `https://${proxy.address}` }));
    expect(fault).toMatchObject({
      at: ["proxy"],
      kind: undefined,
      detail: expect.stringContaining("certificate"),
    });
    expect(proxy.requests).toEqual([]);
  });

  test("no_proxy and sockets go past the proxy", async () => {
    const proxy = await socksProxy({ to: server.port });
    await open({ ...admin(), proxy: `socks5://${proxy.address}`, no_proxy: "127.0.0.0/8" });
    await open({ ...server.root, endpoint: server.socket, proxy: `socks5://${proxy.address}` });
    expect(proxy.requests).toEqual([]);
  });
});

describe("without a server", () => {
  const tryOnce = { username: "ci", connect_retry_timeout_sec: 0 };

  test("a closed port and a missing socket are unreachable", async () => {
    const listener = createServer();
    const closed = `127.0.0.1:${await listen(listener)}`;
    listener.close();
    const missing = join(await temporaryFolder(), "mysql.sock");
    for (const [endpoint, cause] of Object.entries({ [closed]: "ECONNREFUSED", [missing]: "ENOENT" })) {
      expect(await faultOf(open({ username: "ci", endpoint, connect_retry_timeout_sec: 0.2 }))).toMatchObject(
        {
          summary: `Cannot reach ${endpoint}`,
          detail: expect.stringContaining(cause),
          kind: "unreachable",
          at: ["endpoint"],
        },
      );
    }
  });

  test.each([undefined, "socks5", "http"])(
    "silence times out and the socket is closed (proxy: %s)",
    async (scheme) => {
      const silent = createServer();
      const endpoint = `127.0.0.1:${await listen(silent)}`;
      const closed = once(silent, "connection").then(([socket]) => once(socket.resume(), "close"));
      const proxy = scheme && `${scheme}://${endpoint}`;
      const fault = await faultOf(open({ ...tryOnce, endpoint, proxy, conn_params: { timeout: "300ms" } }));
      expect(fault).toMatchObject({ kind: "unreachable", detail: expect.stringContaining("within 0.3 s") });
      await closed;
    },
  );

  test("stopping ends the wait and closes the socket", async () => {
    const silent = createServer();
    const stop = new AbortController();
    const endpoint = `127.0.0.1:${await listen(silent)}`;
    const opening = open({ username: "ci", endpoint, connect_retry_timeout_sec: 600 }, stop.signal);
    const [socket] = await once(silent, "connection");
    stop.abort(new Error("stopped"));
    await expect(opening).rejects.toThrow("stopped");
    await once(socket.resume(), "close");
  });

  test.each([
    [1040, "Too many connections", "unreachable"],
    [1130, "Host is not allowed to connect to this MySQL server", undefined],
  ])("error %i in place of a greeting is passed on, through proxies too", async (number, found, kind) => {
    const packet = Buffer.from([
      found.length + 3,
      0,
      0,
      0,
      0xff,
      number & 0xff,
      number >> 8,
      ...Buffer.from(found),
    ]);
    const to = await listen(createServer((socket) => socket.end(packet)));
    const [socks, http] = [await socksProxy({ to, coalesce: true }), await httpProxy({ to, coalesce: true })];
    for (const proxy of [null, `socks5://${socks.address}`, `http://${http.address}`]) {
      const fault = await faultOf(open({ ...tryOnce, endpoint: `127.0.0.1:${to}`, proxy }));
      expect(fault).toMatchObject({ kind, at: ["endpoint"], detail: expect.stringContaining(found) });
    }
  });

  test("a port that speaks something else is named as such", async () => {
    const other = createServer((socket) => socket.write(Buffer.of(5, 0, 0, 0, 11, 8, 5, 26, 0)));
    const fault = await faultOf(open({ ...tryOnce, endpoint: `127.0.0.1:${await listen(other)}` }));
    expect(fault).toMatchObject({ at: ["endpoint"], detail: expect.stringContaining("classic port") });
  });

  test.each<[Given, string, ...(string | number)[]]>([
    [{ endpoint: null }, "MYSQL_ENDPOINT", "endpoint"],
    [{ endpoint: "" }, "It is empty", "endpoint"],
    [{ endpoint: "mysql://ci:hunter2@localhost/shop" }, "Invalid MySQL endpoint", "endpoint"],
    [{ endpoint: "cloudsql://project:region:db" }, "Cloud SQL Auth Proxy", "endpoint"],
    [{ username: null }, "MYSQL_USERNAME", "username"],
    [{ tls_server_name: "db.test" }, "needs TLS", "tls_server_name"],
    [{ tls: "true", tls_server_name: "a b" }, "Invalid", "tls_server_name"],
    [{ custom_tls: { ca_cert: "", client_cert: "c.pem" } }, "Give both", "custom_tls", 0, "client_key"],
    [{ connect_retry_timeout_sec: -1 }, "negative", "connect_retry_timeout_sec"],
    [{ conn_params: { timeout: "10" } }, "duration", "conn_params", "timeout"],
    [{ conn_params: { parseTime: "true" } }, "Go driver", "conn_params", "parseTime"],
    [{ conn_params: { readTimeout: "1s" } }, "lock_wait_timeout", "conn_params", "readTimeout"],
    [{ conn_params: { charset: "latin1" } }, "utf8mb4", "conn_params", "charset"],
    [{ conn_params: { SQL_SELECT_LIMIT: "1" } }, "how grants are read", "conn_params", "SQL_SELECT_LIMIT"],
    [{ conn_params: { "a = 1, b": "1" } }, "letters", "conn_params", "a = 1, b"],
    [{ conn_params: { time_zone: "\\'" } }, "backslash", "conn_params", "time_zone"],
  ])("refuses %j on first use, before dialling", async (given, cause, ...at) => {
    const endpoint = join(await temporaryFolder(), "mysql.sock");
    const connector = createConnector(settingsOf({ ...tryOnce, endpoint, ...given }));
    const fault = await faultOf(connector.open(new AbortController().signal));
    expect(fault).toMatchObject({ at, kind: undefined, message: expect.stringContaining(cause) });
    expect(connector.address + fault.message).not.toContain("hunter2");
  });

  test("describes itself without connecting", () => {
    const describing = (given: Given) => createConnector(settingsOf({ password: "static", ...given }));
    expect(describing({ endpoint: "db:1" })).toMatchObject({
      address: "db:1",
      password: "static",
      encrypted: false,
    });
    expect(describing({ endpoint: "aws://db", custom_tls: { ca_cert: "ca.pem" } })).toMatchObject({
      address: "db",
      password: undefined,
      encrypted: true,
    });
  });
});
