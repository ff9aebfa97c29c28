import { expect, test } from "vitest";
import type { Schema } from "../../../src/schema/schema.ts";
import { attributePath } from "../../../src/terraform/protocol/diagnostics.ts";
import * as messages from "../../../src/terraform/protocol/messages.ts";
import { providerMethods } from "../../../src/terraform/protocol/methods.ts";
import type { Message } from "../../../src/terraform/protocol/protobuf.ts";
import type { ResourceService } from "../../../src/terraform/protocol/service.ts";
import { decodeValues, encodeValues } from "../../../src/terraform/protocol/values.ts";
import { createToyProvider, thingSchema } from "./toy-provider.ts";

const typeName = "toy_thing";
const json = (value: object) => ({ json: Buffer.from(JSON.stringify(value)) });

async function ask<Request, Reply>(
  name: string,
  codec: { request: Message<unknown, Request>; reply: Message<Reply, never> },
  request: Request,
  overrides: Partial<ResourceService> = {},
): Promise<Reply> {
  const toy = createToyProvider();
  const resources = { [typeName]: { ...(toy.resources[typeName] as ResourceService), ...overrides } };
  const reply = await providerMethods({ ...toy, resources })[name]?.(codec.request.encode(request));
  return codec.reply.decode(reply as Uint8Array);
}

test("a read or an apply that throws leaves the prior state and its private data", async () => {
  const prior = encodeValues(thingSchema, { name: "old" });
  const kept = Uint8Array.of(7);
  const broken = () => Promise.reject(new RangeError("broke"));
  const replies = [
    await ask("ReadResource", messages.read, { typeName, state: prior, private: kept }, { read: broken }),
    await ask("ApplyResourceChange", messages.apply, { typeName, prior, private: kept }, { apply: broken }),
  ];
  for (const reply of replies) {
    expect(decodeValues(thingSchema, reply.state)).toMatchObject({ name: "old" });
    expect(reply.private).toEqual(kept);
    expect(reply.diagnostics).toMatchObject([
      { severity: 1, detail: expect.stringMatching(/bug in Grantwise.*RangeError: broke/s) },
    ]);
  }
});

test("only a plan that digests a secret asks Terraform for leniency", async () => {
  const lenient = async (config: object) =>
    (await ask("PlanResourceChange", messages.plan, { typeName, config: json(config) })).legacyTypeSystem;
  expect(await lenient({ name: "a" })).toBe(false);
  expect(await lenient({ name: "a", password: "secret" })).toBe(true);
});

test("a write-only argument is refused where Terraform would store it", async () => {
  const validate = async (config: object, allowsWriteOnly: boolean) => {
    const request = { typeName, config: json(config), client: { allowsWriteOnly } };
    return (await ask("ValidateResourceConfig", messages.validateResource, request)).diagnostics;
  };
  expect(await validate({ token_wo: "secret" }, true)).toEqual([]);
  expect(await validate({ name: "a" }, false)).toEqual([]);
  expect(await validate({ token_wo: "secret" }, false)).toMatchObject([
    { detail: expect.stringContaining("1.11 or later"), path: { steps: [{ attribute: "token_wo" }] } },
  ]);
});

test.each(["toy_other", "constructor"])("the unknown type %s is named", async (other) => {
  const { diagnostics } = await ask("ImportResourceState", messages.importState, { typeName: other });
  expect(diagnostics).toMatchObject([{ detail: expect.stringContaining(`does not serve ${other}`) }]);
});

test("state from before Terraform 0.12 gets a way on", async () => {
  const { diagnostics } = await ask("UpgradeResourceState", messages.upgrade, { typeName });
  expect(diagnostics).toMatchObject([{ summary: "State is too old" }]);
});

const schema: Schema = { ...thingSchema, only: { ...thingSchema.step, max: 1 } };

test.each([
  [
    ["step", 0, "run"],
    [{ attribute: "step" }, { index: 0 }, { attribute: "run" }],
  ],
  [
    ["only", "run"],
    [{ attribute: "only" }, { index: 0 }, { attribute: "run" }],
  ],
  [
    ["options", "note"],
    [{ attribute: "options" }, { attribute: "note" }],
  ],
  [
    ["tags", "team"],
    [{ attribute: "tags" }, { key: "team" }],
  ],
  [
    ["items", 2],
    [{ attribute: "items" }, { index: 2 }],
  ],
  [["members", 2], [{ attribute: "members" }]],
  [["rule", 1, "to"], [{ attribute: "rule" }]],
  [["step", "run"], [{ attribute: "step" }]],
  [["options", "absent"], [{ attribute: "options" }]],
  [["absent"], []],
])("the path of %j goes as far as Terraform can follow", (at, steps) => {
  expect(attributePath(schema, at)).toEqual(steps);
});
