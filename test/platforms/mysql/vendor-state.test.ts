import { readFile } from "node:fs/promises";
import { beforeEach, describe, expect, test } from "vitest";
import { useMysql } from "../../support/mysql.ts";
import { workspace } from "../../support/terraform.ts";
import { writesDuring } from "./support.ts";

/** A filesystem mirror that holds petoju/mysql, for the tests that run it. */
const VENDOR_MIRROR = process.env.GRANTWISE_BENCH_MYSQL_MIRROR;
const VENDOR = 'terraform {\n required_providers {\n mysql = { source = "petoju/mysql" }\n }\n}\n';

const switched = (hcl: string) => hcl.replace(/^resource .*\{$/gm, "$&\n  provider = grantwise");

describe.each([
  ["mysql-8.4", "mysql"],
  ["mariadb", "mariadb"],
] as const)("state of petoju/mysql on %s", (name, folder) => {
  const server = useMysql(name);
  const fixture = (file: string) =>
    readFile(new URL(`../../fixtures/mysql-vendor-state/${folder}/${file}`, import.meta.url), "utf8");
  const open = () => {
    const env = {
      MYSQL_ENDPOINT: server.socket,
      MYSQL_USERNAME: "root",
      MYSQL_PASSWORD: server.root.password,
    };
    return workspace({ env, mirrors: VENDOR_MIRROR ? [VENDOR_MIRROR] : [] });
  };
  beforeEach(() => server.reset());

  test.each([
    ["created.tfstate", "main.tf"],
    ["refreshed.tfstate", "main.tf"],
    ["imported.tfstate", "imported.tf"],
  ])("%s plans empty", async (state, config) => {
    await server.sql(await fixture("server.sql"));
    const tf = await open();
    await tf.write(switched(await fixture(config)));
    // `init` wants every provider that a state names, and the vendor's is not to be had everywhere.
    const stored = await fixture(state);
    await tf.setState(
      VENDOR_MIRROR
        ? stored
        : stored.replaceAll("registry.terraform.io/petoju/mysql", "localhost/grantwise/grantwise"),
    );
    const { changes, errors } = await tf.plan();
    expect({ changes, errors }).toEqual({ changes: [], errors: [] });
  });

  test("our imports of the same ids plan empty", async () => {
    await server.sql(await fixture("server.sql"));
    const tf = await open();
    await tf.write(switched(await fixture("imported.tf")) + (await fixture("imports.tf")));
    const { changes, errors } = await tf.plan();
    expect({ changes: changes.filter(({ action }) => action !== "import"), errors }).toEqual({
      changes: [],
      errors: [],
    });
  });

  test.runIf(VENDOR_MIRROR)(
    "the vendor plans nothing on our state that it does not plan on its own, nor we on the vendor's",
    async () => {
      const config = await fixture("main.tf");
      const shop = (await fixture("server.sql")).split("\n\n")[0] ?? "";
      const pending = async (tf: Awaited<ReturnType<typeof open>>, hcl: string) => {
        await tf.write(hcl);
        const { changes, errors } = await tf.plan();
        expect(errors).toEqual([]);
        return changes.map(({ address }) => address);
      };

      await server.sql(shop);
      const theirs = await open();
      await theirs.write(config + VENDOR);
      await theirs.apply();
      const unsettled = await pending(theirs, config + VENDOR);
      expect(
        await writesDuring(server, async () => expect(await pending(theirs, switched(config))).toEqual([])),
      ).toEqual([]);

      await server.reset();
      await server.sql(shop);
      const ours = await open();
      await ours.write(switched(config));
      await ours.apply();
      expect(await pending(ours, switched(config))).toEqual([]);
      expect(
        (await pending(ours, config + VENDOR)).filter((address) => !unsettled.includes(address)),
      ).toEqual([]);
    },
  );
});
