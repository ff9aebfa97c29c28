import { writeFile } from "node:fs/promises";
import https from "node:https";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { createConnector } from "../../../src/platforms/postgresql/client/connector.ts";
import { postgresqlSettings } from "../../../src/platforms/postgresql/settings.ts";
import { readSettings } from "../../../src/schema/settings.ts";
import type { Values } from "../../../src/schema/value.ts";
import { selfSignedCertificate } from "../../../src/support/certificate.ts";
import {
  faultOf,
  listen,
  never,
  take,
  temporaryFolder,
  trustByDefault,
} from "../../connect/support/loopback.ts";
import { socksProxy } from "../../connect/support/proxies.ts";
import { usePostgresql } from "../../support/postgresql.ts";

const [own, other, client] = [
  selfSignedCertificate(["db.test"]),
  selfSignedCertificate(["127.0.0.1"]),
  selfSignedCertificate(["carrier"]),
];
const password = "connector-test-password";

const server = usePostgresql("postgresql-18", {
  settings: { ssl: "on", ssl_ca_file: "clients.crt" },
  files: {
    "server.crt": own.cert,
    "server.key": own.key,
    "clients.crt": client.cert,
    "pg_hba.conf": `local all all trust
      hostssl all carrier 127.0.0.1/32 cert
      hostssl all encrypted 127.0.0.1/32 scram-sha-256
      hostnossl all plain 127.0.0.1/32 scram-sha-256
      host all cleartext 127.0.0.1/32 password
      host all dated 127.0.0.1/32 md5
      host all either 127.0.0.1/32 scram-sha-256\n`,
  },
});

beforeAll(async () => {
  for (const name of ["carrier", "encrypted", "plain", "cleartext", "either"])
    await server.sql(`CREATE ROLE ${name} LOGIN PASSWORD '${password}'`);
  await server.sql(`SET password_encryption = md5; CREATE ROLE dated LOGIN PASSWORD '${password}'`);
});

// The driver and the SDKs must find neither the developer's own identity nor a metadata service.
beforeEach(async () => {
  for (const name of Object.keys(process.env))
    if (/^(AWS_|AZURE_|ARM_|PG)|_PROXY$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", await temporaryFolder());
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  vi.stubEnv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential");
});

afterEach(() => vi.restoreAllMocks());

async function encrypts(given: Values, env = {}) {
  const usual = { host: server.host, port: server.port, username: "either", password };
  const connection = await createConnector(
    readSettings(postgresqlSettings, { ...usual, ...given }, env),
  ).open("postgres", never);
  const { rows } = await connection.query("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()");
  await connection.end();
  return rows[0].ssl;
}

const refusal = async (given: Values, env = {}) => (await faultOf(encrypts(given, env))).summary;

/** Makes the server a remote one, by a name that only a proxy on loopback knows. */
async function remote() {
  return { host: "db.test", proxy: `socks5://${(await socksProxy({ to: server.port })).address}` };
}

test.each([
  ["disable", "either", false],
  ["allow", "either", false],
  ["allow", "encrypted", true],
  ["prefer", "either", true],
  ["prefer", "plain", false],
  ["require", "either", true],
])("sslmode %s logs in as %s", async (sslmode, username, ssl) => {
  expect(await encrypts({ sslmode, username })).toBe(ssl);
});

test("the verifying modes check the authority, and verify-full the name too", async () => {
  expect(await encrypts({ sslmode: "verify-ca", sslrootcert: own.cert })).toBe(true);
  expect(await encrypts({ sslmode: "verify-full", sslrootcert: own.cert, ...(await remote()) })).toBe(true);
  expect(await refusal({ sslmode: "verify-full", sslrootcert: own.cert })).toBe(
    "The server's certificate is for another name",
  );
  for (const sslmode of ["require", "verify-ca", "verify-full"]) {
    expect(await refusal({ sslmode, sslrootcert: other.cert })).toBe(
      "The server's certificate is not trusted",
    );
  }
});

test("a server that accepts and never answers is given up after connect_timeout", async () => {
  const port = await listen(createServer());
  expect((await faultOf(encrypts({ port, connect_timeout: 1 }))).detail).toContain("answered within 1 s");
});

test("a remote server needs TLS by default", async () => {
  expect(await refusal({ username: "plain", ...(await remote()) })).toBe("The server refused the login");
});

test("a client certificate comes from the block or the environment", async () => {
  const folder = await temporaryFolder();
  const env = { PGSSLCERT: join(folder, "cert"), PGSSLKEY: join(folder, "key") };
  await Promise.all([writeFile(env.PGSSLCERT, client.cert), writeFile(env.PGSSLKEY, client.key)]);
  expect(await encrypts({ username: "carrier", clientcert: [{ ...client, sslinline: true }] })).toBe(true);
  expect(await encrypts({ username: "carrier" }, env)).toBe(true);
  expect(await refusal({ username: "carrier" })).toBe("The server refused the login");
});

test("a host that is a folder is the socket's", async () => {
  expect(await encrypts({ host: server.socketFolder, sslmode: "require" })).toBe(false);
});

test("the password file is read, and an empty password falls back to nothing", async () => {
  expect(await refusal({ password: null })).toBe("The server asks for a password");
  await writeFile(join(String(process.env.HOME), ".pgpass"), `*:*:*:either:${password}\n`, { mode: 0o600 });
  const warned = vi.spyOn(process, "emitWarning");
  const connector = createConnector(
    readSettings(postgresqlSettings, { host: server.host, port: server.port, username: "either" }, {}),
  );
  await (await connector.open("postgres", never)).end();
  expect(warned).not.toHaveBeenCalled();
  // The guard must know it, to refuse a change of the operator's own password.
  expect(connector.password).toBe(password);
  vi.stubEnv("PGPASSWORD", password);
  expect(await refusal({ password: null })).toBe("The server asks for a password");
  expect(await refusal({ password: "" }, process.env)).toBe("The server asks for a password");
  expect(await refusal({ password: "wrong" })).toBe("The server refused the login");
});

test("a server that still asks for MD5 is answered", async () => {
  expect(await encrypts({ username: "dated" })).toBe(true);
});

test("a variable that would lead psql to another server is refused", async () => {
  expect(await refusal({}, { PGSERVICE: "production" })).toBe("service is not supported");
  expect(await refusal({}, { PGHOSTADDR: server.host })).toBe("hostaddr is not supported");
});

test("a password or token goes in the clear to a remote server only over verified TLS", async () => {
  const far = await remote();
  expect(
    await encrypts({ ...far, username: "cleartext", sslmode: "verify-full", sslrootcert: own.cert }),
  ).toBe(true);
  for (const given of [
    { username: "cleartext" },
    { aws_rds_iam_auth: true },
    { azure_identity_auth: true },
  ]) {
    expect(await refusal({ ...far, ...given })).toBe("This login needs verified TLS");
  }
});

/** What a server that asks for a cleartext password, as RDS and Azure do, is sent. */
async function tokenSent(given: Values) {
  let token = "";
  const asking = createServer(async (socket) => {
    const body = async () => take(socket, (await take(socket, 4)).readInt32BE() - 4);
    await body();
    socket.write(Buffer.from("520000000800000003", "hex"));
    await take(socket, 1);
    token = (await body()).toString().slice(0, -1);
    socket.write(Buffer.from("5200000008000000005a0000000549", "hex"));
  });
  const port = await listen(asking);
  await createConnector(
    readSettings(postgresqlSettings, { host: "127.0.0.1", port, sslmode: "disable", ...given }, {}),
  ).open("postgres", never);
  return { token, port };
}

test("an RDS IAM token is for this server, role and region", async () => {
  vi.stubEnv("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE");
  vi.stubEnv("AWS_SECRET_ACCESS_KEY", "example");
  const { token, port } = await tokenSent({
    username: "ci",
    aws_rds_iam_auth: true,
    aws_rds_iam_region: "eu-west-1",
  });
  expect(token).toMatch(
    new RegExp(`^127.0.0.1:${port}/\\?Action=connect&DBUser=ci&.*AKIDEXAMPLE.*eu-west-1%2Frds-db`),
  );
});

test("an Entra token is for the tenant's databases", async () => {
  const entra = https.createServer(other, async (request, response) => {
    const tenant = request.url?.split("/")[1];
    const base = `https://${request.headers.host}/${tenant}`;
    const access_token = `${tenant} ${new URLSearchParams(await text(request)).get("scope")}`;
    const endpoints = {
      authorization_endpoint: `${base}/authorize`,
      token_endpoint: `${base}/token`,
      jwks_uri: `${base}/keys`,
    };
    const reply =
      request.method === "GET"
        ? { issuer: `${base}/v2.0`, ...endpoints }
        : { token_type: "Bearer", expires_in: 3599, access_token };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  trustByDefault(other.cert);
  vi.stubEnv("AZURE_AUTHORITY_HOST", `https://127.0.0.1:${await listen(entra)}`);
  for (const name of ["TENANT_ID", "CLIENT_ID", "CLIENT_SECRET"]) vi.stubEnv(`AZURE_${name}`, "example");
  const { token } = await tokenSent({ azure_identity_auth: true, azure_tenant_id: "example" });
  expect(token).toBe("example https://ossrdbms-aad.database.windows.net/.default");
});
