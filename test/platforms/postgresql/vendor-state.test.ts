import { readFile } from "node:fs/promises";
import { beforeEach, expect, test } from "vitest";
import { usePostgresql } from "../../support/postgresql.ts";
import { type State, TOOLS, type Workspace, workspace } from "../../support/terraform.ts";

/** A filesystem mirror that holds cyrilgdn/postgresql, for the tests that run it. */
const VENDOR_MIRROR = process.env.GRANTWISE_BENCH_POSTGRESQL_MIRROR;
const VENDOR =
  'terraform {\n required_providers {\n postgresql = { source = "cyrilgdn/postgresql" }\n }\n}\n';

const server = usePostgresql("postgresql-18");
const fixture = (file: string) =>
  readFile(new URL(`../../fixtures/postgresql-vendor-state/${file}`, import.meta.url), "utf8");
const config = await fixture("main.tf");
const switched = config.replace(/^resource .*\{$/gm, "$&\n  provider = grantwise");

function open(tool?: (typeof TOOLS)[number]) {
  const { username: PGUSER, password: PGPASSWORD } = server.root;
  const env = { PGHOST: server.host, PGPORT: String(server.port), PGSSLMODE: "disable", PGUSER, PGPASSWORD };
  return workspace({ tool, env, mirrors: VENDOR_MIRROR ? [VENDOR_MIRROR] : [] });
}

async function pending(tf: Workspace, hcl: string) {
  await tf.write(hcl);
  const { changes, errors } = await tf.plan();
  expect(errors).toEqual([]);
  return changes.map(({ address }) => address).sort();
}

async function freshShop() {
  await server.reset();
  await server.sql("CREATE DATABASE shop");
  await server.sql(await fixture("shop.sql"), "shop");
}

beforeEach(freshShop);

async function adopting(file: string, tool?: (typeof TOOLS)[number]) {
  await server.sql(await fixture("grants.sql"), "shop");
  const tf = await open(tool);
  // `init` wants every provider that a state names, and the vendor's is not to be had everywhere.
  await tf.setState(
    (await fixture(file)).replaceAll(
      "registry.terraform.io/cyrilgdn/postgresql",
      "localhost/grantwise/grantwise",
    ),
  );
  return tf;
}

// Until its first refresh the vendor stores `roles = []` as null.
test.each(["created.tfstate", "refreshed.tfstate"])("the vendor's %s plans empty", async (file) => {
  expect(await pending(await adopting(file), switched)).toEqual([]);
});

test.each(TOOLS)("under %s, memberships that a role's block ignores are not declared by it", async (tool) => {
  const tf = await adopting("refreshed.tfstate", tool);
  const edited = switched
    .replace(/name += "bi"/, "$&\n connection_limit = 3\n lifecycle { ignore_changes = [roles] }")
    .replace(/(?<=grant_role +=) postgresql_role.readers/, " postgresql_role.writers");
  await tf.write(edited);
  await tf.apply();
  const roles = "SELECT roleid::regrole::text FROM pg_auth_members WHERE member = 'bi'::regrole";
  expect(await server.column(roles)).toEqual(["writers"]);
  expect(await pending(tf, edited.replace(/resource "postgresql_grant_role" "bi" \{[^}]*\}/, ""))).toEqual([
    "postgresql_grant_role.bi",
  ]);
  await tf.apply();
  expect(await server.column(roles)).toEqual([]);
});

test("every type of object is granted under the vendor's id, and destroyed", async () => {
  const ids = ({ resources }: State) =>
    resources.map(({ type, name, instances }) => [type, name, instances[0]?.attributes.id]);
  const tf = await open();
  await tf.write(switched);
  await tf.apply();
  expect(ids(await tf.state())).toEqual(ids(JSON.parse(await fixture("created.tfstate"))));
  expect(await pending(tf, switched)).toEqual([]);
  await tf.destroy();
  expect(await server.column("SELECT rolname FROM pg_roles WHERE oid >= 16384 ORDER BY 1")).toEqual([
    "admin",
    "root",
  ]);
});

test.runIf(VENDOR_MIRROR)(
  "we plan nothing on the vendor's state, and it plans on ours only what it does on its own",
  async () => {
    const theirs = await open();
    await theirs.write(config + VENDOR);
    await theirs.apply("-parallelism=1");
    // It takes functions for procedures, and so finds that grant missing at every other refresh.
    const unsettled = await pending(theirs, config + VENDOR);
    await theirs.apply("-refresh-only");
    unsettled.push(...(await pending(theirs, config + VENDOR)));
    expect(await pending(theirs, switched)).toEqual([]);

    await freshShop();
    const ours = await open();
    await ours.write(switched);
    await ours.apply();
    expect(await pending(ours, config + VENDOR)).toEqual([...new Set(unsettled)].sort());
  },
);
