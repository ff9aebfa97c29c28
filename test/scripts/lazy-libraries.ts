/** Loads each heavy library as platform code does, uses it with no network, and prints what came of it. */
import { statSync } from "node:fs";

const credentials = { accessKeyId: "AKIAEXAMPLE", secretAccessKey: "example" };

const uses: Record<string, () => Promise<unknown>> = {
  async mysql() {
    const library = await import("mysql2/promise");
    return [library.escape("it's"), library.default.createConnection === library.createConnection];
  },
  async tables() {
    const { ConnectionConfig } = Object((await import("mysql2")).default);
    return new ConnectionConfig({ ssl: "Amazon RDS" }).ssl.ca[0].split("\n")[0];
  },
  async aws() {
    const { fromIni } = await import("@aws-sdk/credential-providers");
    const { Signer } = await import("@aws-sdk/rds-signer");
    const signer = new Signer({
      hostname: "db",
      port: 3306,
      username: "etl",
      region: "eu-west-1",
      credentials,
    });
    const token = new URL(`https://${await signer.getAuthToken()}`);
    const profile = await fromIni({ filepath: "credentials", configFilepath: "config", profile: "etl" })();
    return [token.searchParams.get("DBUser"), profile.accessKeyId];
  },
  async azure() {
    const { ClientSecretCredential } = await import("@azure/identity");
    const { StorageSharedKeyCredential } = await import("@azure/storage-common");
    const key = new StorageSharedKeyCredential("account", "a2V5");
    return [
      typeof new ClientSecretCredential("tenant", "client", "secret").getToken,
      key.computeHMACSHA256("x"),
    ];
  },
};

Promise.all(process.argv.slice(2).map((name) => uses[name]?.())).then((results) => {
  const bytesLoaded = Object.keys(require.cache).reduce((sum, file) => sum + statSync(file).size, 0);
  console.log(JSON.stringify({ results, bytesLoaded }));
});
