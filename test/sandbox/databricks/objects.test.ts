import { expect, test } from "vitest";
import { starterObjects } from "../../../src/sandbox/databricks/index.ts";
import { objectApis } from "../../../src/sandbox/databricks/workspace/object-apis.ts";
import { ENGINEER, ETL, pages, refusal, start } from "./service.ts";

test("each type is listed to those who can see it, and deleted only by those who manage it", async () => {
  const { admin, analyst, handle } = await start();
  for (const { type, path, rpc, byName, listField } of objectApis) {
    const object = starterObjects[type as keyof typeof starterObjects];
    const listing = rpc ? `${path}/list` : path;
    const remove = (client: typeof admin) =>
      rpc
        ? client.post(`${path}/${rpc.remove}`, { [rpc.keyField]: object.id })
        : client.delete(`${path}/${byName ? object.name : object.id}`);
    const listed = await admin.get(listing);
    expect(listed.body[listField], type).toHaveLength(1);
    expect(listed.text).toContain(object.id);
    expect((await analyst.get(listing)).body, type).toEqual({});
    expect([(await remove(analyst)).status, (await remove(admin)).status], type).toEqual([403, 200]);
    expect(handle.exists(object), type).toBe(false);
  }
});

test("a path resolves to a number too large for a double", async () => {
  const { user, analyst } = await start();
  const status = "2.0/workspace/get-status?path=";
  expect((await user.get(`${status}/Workspace/Projects/reports/`)).text).toContain(
    '"object_id":9007199254740993,',
  );
  expect((await analyst.get(`${status}/Projects/reports`)).status).toBe(403);
  expect(await user.get(`${status}/Projects/none`)).toMatchObject(refusal(404, "RESOURCE_DOES_NOT_EXIST"));
});

test("a folder lists what leads to something visible, and is deleted with its contents", async () => {
  const { user, analyst, handle } = await start();
  const paths = async (client: typeof user) =>
    (await client.get("2.0/workspace/list?path=/")).body.objects.map(({ path }: { path: string }) => path);
  expect(await paths(user)).toEqual(["/Shared", "/Users", "/Projects", "/Repos"]);
  expect(await paths(analyst)).toEqual(["/Shared", "/Users"]);

  const weekly = handle.objectAt("/Projects/reports/weekly");
  const path = "/Projects/reports";
  expect(await user.post("2.0/workspace/delete", { path })).toMatchObject(
    refusal(400, "DIRECTORY_NOT_EMPTY"),
  );
  await user.post("2.0/workspace/delete", { path, recursive: true });
  expect(handle.exists(weekly)).toBe(false);
});

test("a registered model's id takes a call of its own", async () => {
  const { user } = await start();
  expect((await user.get("2.0/mlflow/registered-models/list")).body).toEqual({
    registered_models: [{ name: "churn" }],
  });
  const { body } = await user.get("2.0/mlflow/databricks/registered-models/get?name=churn");
  expect(body.registered_model_databricks.id).toBe(starterObjects["registered-models"].id);
});

test("what is given as the creator cannot be trusted", async () => {
  const { admin, handle } = await start();
  const pipeline = handle.addObject({ type: "pipelines", creator: ENGINEER, runAs: ETL });
  handle.deletePrincipal(ENGINEER);
  expect((await admin.get(`2.0/pipelines/${pipeline.id}`)).body.creator_user_name).toBe(ETL);
  expect((await admin.get("2.2/jobs/get?job_id=42")).body).toEqual({
    job_id: 42,
    settings: { name: "nightly-load" },
  });
  const warehouse = await admin.get(`2.0/sql/warehouses/${starterObjects["sql/warehouses"].id}`);
  expect(warehouse.body.creator_name).toBe(ENGINEER);
});

test("jobs always come in pages, and a long id survives the trip back", async () => {
  const { user, handle } = await start();
  const jobs = Array.from({ length: 44 }, () => handle.addObject({ type: "jobs", creator: ENGINEER }));
  expect((await pages(user, "2.2/jobs/list?")).map((page) => page.jobs.length)).toEqual([20, 20, 5]);
  await user.post("2.2/jobs/delete", `{"job_id": ${jobs[7]?.id}}`);
  expect(jobs.filter((job) => !handle.exists(job))).toEqual([jobs[7]]);
});

test("legacy dashboards come in numbered pages, which end with an empty one", async () => {
  const { user } = await start();
  expect((await user.get("2.0/preview/sql/dashboards?page=1")).body.results).toHaveLength(1);
  expect((await user.get("2.0/preview/sql/dashboards?page=2")).body).toEqual({});
});
