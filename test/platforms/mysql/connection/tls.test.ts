import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { selfSignedCertificate } from "../../../../src/support/certificate.ts";
import { faultOf, trustByDefault } from "../../../connect/support/loopback.ts";
import { forward, httpProxy, socksProxy } from "../../../connect/support/proxies.ts";
import { useMysql } from "../../../support/mysql.ts";
import { scratch } from "../../../support/scratch.ts";
import { cleartextServer, type Given, open, row } from "./support.ts";

// "localhost" is what Node checks when a driver gives it no name, so it must not pass for 127.0.0.1.
const served = selfSignedCertificate(["db.test", "localhost", "192.0.2.1", "::1"]);
const client = selfSignedCertificate(["client"]);
const stranger = selfSignedCertificate(["stranger"]);

const folder = await scratch("tls");
afterAll(() => folder.remove());

async function saved(name: string, text: string): Promise<string> {
  await writeFile(join(folder.path, name), text);
  return join(folder.path, name);
}

describe.each(["mysql-8.4", "mariadb"] as const)("on %s", (name) => {
  const server = useMysql(name, async () => [
    `--ssl-cert=${await saved("server.pem", served.cert)}`,
    `--ssl-key=${await saved("server.key", served.key)}`,
    `--ssl-ca=${await saved("clients.pem", client.cert)}`,
    "--require-secure-transport=ON",
  ]);
  const admin = (given: Given): Given => ({ endpoint: server.endpoint, ...server.admin, ...given });
  const custom_tls = { ca_cert: served.cert };
  const tunnelled = (given: Given): Given => admin({ custom_tls, tls_server_name: "db.test", ...given });

  async function expectEncrypted(given: Given): Promise<void> {
    expect((await row(given, "SHOW STATUS LIKE 'Ssl_version'"))?.Value).toMatch(/^TLSv1\.[23]$/);
  }

  test("a server that requires TLS says so", async () => {
    expect((await faultOf(open(admin({})))).detail).toContain(server.flavor === "mysql" ? "tls =" : "TLS");
  });

  test("skip-verify encrypts whatever the certificate", () => expectEncrypted(admin({ tls: "skip-verify" })));

  test("tls = true trusts only the default authorities", async () => {
    const given = admin({ tls: "true", endpoint: `localhost:${server.port}` });
    expect(await faultOf(open(given))).toMatchObject({
      summary: "The server's certificate is not trusted",
      at: ["tls"],
      kind: undefined,
    });
    trustByDefault(served.cert);
    await expectEncrypted(given);
  });

  test("custom_tls verifies even beside skip-verify", async () => {
    const fault = await faultOf(
      open(tunnelled({ tls: "skip-verify", custom_tls: { ca_cert: stranger.cert } })),
    );
    expect(fault.at).toEqual(["custom_tls", 0, "ca_cert"]);
  });

  test.each([null, "other.test", "192.0.2.2"])(
    "refuses a certificate that is not for the name %s",
    async (given) => {
      expect(await faultOf(open(admin({ custom_tls, tls_server_name: given })))).toMatchObject({
        summary: "The server's certificate is for another name",
        detail: expect.stringContaining(given ?? "IP: 127.0.0.1"),
        at: ["tls_server_name"],
      });
    },
  );

  test.each(["db.test", "192.0.2.1"])("tls_server_name = %s verifies through a tunnel", (tls_server_name) =>
    expectEncrypted(tunnelled({ tls_server_name })),
  );

  test("verifies an IPv6 endpoint", async () => {
    await expectEncrypted(
      admin({ custom_tls, endpoint: `[::1]:${await forward(server.port, { host: "::1" })}` }),
    );
  });

  test("verifies the server, and not the proxy", async () => {
    const certificate = selfSignedCertificate(["127.0.0.1"]);
    trustByDefault(certificate.cert);
    const socks = await socksProxy({ to: server.port });
    const https = await httpProxy({ to: server.port, certificate });
    for (const proxy of [`socks5://${socks.address}`, `https://${https.address}`]) {
      await expectEncrypted(admin({ custom_tls, proxy, endpoint: "192.0.2.1" }));
      expect((await faultOf(open(admin({ custom_tls, proxy })))).at).toEqual(["tls_server_name"]);
    }
  });

  test("presents a client certificate from files saved on Windows", async () => {
    await server.sql("CREATE USER certified@'%' REQUIRE SUBJECT '/CN=client'");
    const windows = (file: string, pem: string) => saved(file, `\uFEFF${pem.replaceAll("\n", "\r\n")}`);
    const certified = tunnelled({ username: "certified", password: null });
    expect((await faultOf(open(certified))).detail).toContain("may require a client certificate");
    await expectEncrypted({
      ...certified,
      custom_tls: {
        ca_cert: await windows("ca.pem", served.cert),
        client_cert: await windows("client.pem", client.cert),
        client_key: await windows("client.key", client.key),
      },
    });
  });

  test("names a client certificate that the server does not trust", async () => {
    const given = tunnelled({
      custom_tls: { ...custom_tls, client_cert: stranger.cert, client_key: stranger.key },
    });
    expect((await faultOf(open(given))).at).toEqual(["custom_tls", 0, "client_cert"]);
  });
});

describe("cleartext authentication", () => {
  const login = { username: "ci", password: "as-it-is", authentication_plugin: "cleartext" } as const;

  async function remoteServer(certificate?: typeof served) {
    const server = await cleartextServer(certificate);
    const proxy = await socksProxy({ to: server.port });
    return { ...server, proxy, given: { ...login, endpoint: "db.test", proxy: `socks5://${proxy.address}` } };
  }

  test("works on loopback and over verified TLS", async () => {
    const { endpoint, given, passwords } = await remoteServer(served);
    await open({ ...login, endpoint });
    await open({ ...given, custom_tls: { ca_cert: served.cert } });
    expect(passwords).toEqual(["as-it-is", "as-it-is"]);
  });

  test.each(["false", "skip-verify"] as const)("is refused across a network with tls = %s", async (tls) => {
    const { given, proxy } = await remoteServer(served);
    const fault = await faultOf(open({ ...given, tls }));
    expect(fault).toMatchObject({ summary: "This login needs verified TLS", at: ["tls"] });
    expect(proxy.requests).toEqual([]);
  });

  test.each(["false", "skip-verify"] as const)(
    "cannot be demanded by the server with tls = %s",
    async (tls) => {
      const { given, passwords } = await remoteServer(served);
      const fault = await faultOf(open({ ...given, tls, authentication_plugin: "native" }));
      expect(fault.at).toEqual(["authentication_plugin"]);
      expect(passwords).toEqual([]);
    },
  );

  test("is no answer to a plugin that the driver lacks, which is named", async () => {
    const { endpoint, passwords } = await cleartextServer(undefined, "client_ed25519");
    const fault = await faultOf(open({ ...login, endpoint }));
    expect(fault).toMatchObject({
      at: ["username"],
      detail: expect.stringContaining("client_ed25519. Log in as"),
    });
    expect(passwords).toEqual([]);
  });

  test("does not go on when the server offers no TLS", async () => {
    const { given, passwords } = await remoteServer();
    expect((await faultOf(open({ ...given, tls: "true" }))).summary).toBe("The server does not offer TLS");
    expect(passwords).toEqual([]);
  });
});
