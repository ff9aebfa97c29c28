import { expect, test } from "vitest";
import type { Values } from "../../../src/schema/value.ts";
import { hclOf } from "../../support/real-stack.ts";
import { TOOLS, workspace } from "../../support/terraform.ts";
import {
  ANALYSTS,
  accountId,
  aces,
  BASE,
  directory,
  ETL,
  FS,
  filesystem,
  isWrite,
  sandbox,
  urlId,
} from "./support.ts";

const COMPLETE = `${BASE},default:user::rwx,default:user:${ETL}:rwx,default:group::r-x,default:mask::rwx,default:other::---`;

test.each(TOOLS)("under %s, the example settles in both forms and sees a hand edit", async (tool) => {
  const { env, lake } = await sandbox();
  const tf = await workspace({ tool, env });
  await tf.copyExample("adls-default-acl");
  const held = () => ["datalake/landing", "datalake/landing/orders"].map((location) => lake.acl(location));
  await tf.apply();
  expect(held()).toEqual([COMPLETE, COMPLETE]);
  for (const form of [[], ["-var=spell_out=true"]])
    expect(await tf.plan(...form)).toMatchObject({ changes: [], errors: [] });

  lake.mergeAcl("datalake/landing/orders", "default:other::rwx");
  expect((await tf.apply("-var=spell_out=true")).changes).toMatchObject([{ action: "update" }]);
  expect(held()).toEqual([COMPLETE, COMPLETE]);
  expect(await tf.plan()).toMatchObject({ changes: [], errors: [] });
  await tf.destroy();
  expect(lake.get("datalake/landing")).toBeUndefined();
});

test("the vendor's state plans empty in each of its shapes", async () => {
  const { env, lake, requests } = await sandbox();
  const declared = `default:user:${ETL}:rwx`;
  const shapes: Record<string, [configured: string, stored: string, extra?: Values]> = {
    whole: [`${BASE},${declared}`, COMPLETE],
    part: [`${BASE},${declared}`, `${BASE},${declared}`],
    named: [declared, declared],
    imported: [declared, COMPLETE],
    upper: [`default:user:${ETL.toUpperCase()}:rwx`, declared],
    unconfigured: ["", COMPLETE],
    stale: ["", `${BASE},group:${ANALYSTS}:r-x,mask::r-x`],
    timed: [declared, declared, { timeouts: { create: "5m", read: null, update: null, delete: null } }],
  };
  const instances = Object.entries(shapes).flatMap(([name, [configured, stored, extra]]) => {
    lake.addFilesystem(`datalake/${name}`, { acl: COMPLETE });
    lake.addDirectory(`${FS}/${name}`, { acl: COMPLETE });
    const ace = aces(stored).map((entry) => ({
      ...entry,
      scope: entry.scope ?? "access",
      id: entry.id ?? "",
    }));
    const common = {
      storage_account_id: accountId(),
      owner: "$superuser",
      group: "$superuser",
      timeouts: null,
      ace,
    };
    const own = { id: urlId(name), properties: {}, default_encryption_scope: "$account-encryption-key" };
    return [
      { name: `fs_${name}`, block: filesystem(name, configured, extra), state: { ...common, ...own } },
      {
        name: `dir_${name}`,
        block: directory(name, configured, extra),
        state: { ...common, id: urlId(`scratch/${name}`) },
      },
    ];
  });
  const tf = await workspace({ env });
  await tf.write(hclOf(Object.fromEntries(instances.map(({ name, block }) => [name, block]))));
  const resources = instances.map(({ name, block, state }) => ({
    mode: "managed",
    type: block.type,
    name,
    provider: 'provider["localhost/grantwise/grantwise"]',
    instances: [{ schema_version: 0, attributes: { ...state, ...block.values, ace: state.ace } }],
  }));
  await tf.setState({
    version: 4,
    terraform_version: "1.5.0",
    serial: 1,
    lineage: "vendor",
    outputs: {},
    resources,
  });
  expect(await tf.plan()).toMatchObject({ changes: [], errors: [], warnings: [] });
  expect(requests.filter(isWrite)).toEqual([]);
});
