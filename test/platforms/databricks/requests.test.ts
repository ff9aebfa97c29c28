import { expect, test } from "vitest";
import { FOLDER, permissions, setUp } from "./support.ts";

const ME = "GET /api/2.0/preview/scim/v2/Me";
const ACL = `/api/2.0/permissions/directories/${FOLDER.id}`;

test("a plan reads an object, its path and the caller once, however many blocks name it", async () => {
  const { tf, handle, requestsDuring } = await setUp();
  const names = Array.from({ length: 100 }, (_, index) => `team-${index}`);
  for (const name of names) handle.addPrincipal({ kind: "group", name });
  const target = { directory_path: FOLDER.name, authoritative: false };
  const blocks = Object.fromEntries(names.map((name) => [name, permissions(target, { [name]: "CAN_READ" })]));

  const first = await requestsDuring(() => tf.plan(blocks));
  expect(first.sort()).toEqual([`GET ${ACL}`, ME, "GET /api/2.0/workspace/get-status"]);
  const applying = await requestsDuring(() => tf.tryApply(blocks));
  expect(applying.filter((request) => !request.startsWith("GET")).length).toBeLessThan(50);
  expect(Object.keys(handle.permissions(FOLDER))).toHaveLength(101);
  expect((await requestsDuring(() => tf.plan(blocks))).sort()).toEqual([`GET ${ACL}`, ME]);
});

test("a write whose reply is right is followed by no read", async () => {
  const { tf, requestsDuring } = await setUp({ login: "admin" });
  const main = permissions({ directory_id: FOLDER.id }, { analysts: "CAN_READ" });
  expect((await requestsDuring(() => tf.tryApply({ main }))).at(-1)).toBe(`PUT ${ACL}`);
});
