import { posix } from "node:path";
import * as z from "zod";
import { ApiError, invalid, missing } from "../errors.ts";
import type { Caller } from "../identity/directory.ts";
import type { State } from "../state.ts";
import { type Api, bodyOf, type Call, integerParameter, json, unlessEmpty } from "../wire.ts";
import { numeric, type ObjectApi, objectApis } from "./object-apis.ts";
import { objectTypes } from "./object-types.ts";
import { absent, lacks } from "./refusals.ts";
import { isRoot, mayManage, maySee, plainPath, type Workspace, type WorkspaceObject } from "./workspace.ts";

/** The listing of registered models gives no ids: each takes a get, on another path. */
const MODELS: ObjectApi = {
  type: "registered-models",
  path: "2.0/mlflow/registered-models",
  byName: true,
  listField: "registered_models",
  describe: ({ name }) => ({ name }),
};

const SIZE_PARAMETERS = ["page_size", "limit", "max_results"];
const anyFields = z.record(z.string(), z.unknown());
const treeRequest = z.object({ path: z.string(), recursive: z.boolean().default(false) });

/** Enough of the objects' own APIs to find them, learn their creators and delete them. */
export function objectRoutes(api: Api, state: State): void {
  for (const objectApi of objectApis) typeRoutes(api, state, objectApi);
  modelRoutes(api, state);
  treeRoutes(api, state.workspace);
}

function typeRoutes(api: Api, state: State, objectApi: ObjectApi): void {
  const { rpc, envelope, describe } = objectApi;
  const path = `/api/${objectApi.path}` as const;
  const get = (call: Call, key: unknown): Response => {
    const described = describe(seen(call.var.caller, find(state.workspace, objectApi, key)));
    return json(envelope ? { [envelope]: described } : described);
  };
  const drop = (call: Call, key: unknown): Response =>
    remove(state.workspace, call.var.caller, find(state.workspace, objectApi, key));

  api.get(rpc ? `${path}/list` : path, (call) => list(state, call, objectApi));
  if (rpc) {
    api.get(`${path}/get`, (call) => get(call, call.req.query(rpc.keyField)));
    api.post(`${path}/${rpc.remove}`, async (call) =>
      drop(call, (await bodyOf(call, anyFields))[rpc.keyField]),
    );
  } else {
    api.get(`${path}/:key`, (call) => get(call, call.req.param("key")));
    api.delete(`${path}/:key`, (call) => drop(call, call.req.param("key")));
  }
}

function modelRoutes(api: Api, state: State): void {
  const named = (call: Call): WorkspaceObject => find(state.workspace, MODELS, call.req.query("name"));
  api.get(`/api/${MODELS.path}/list`, (call) => list(state, call, MODELS));
  api.delete(`/api/${MODELS.path}/delete`, (call) => remove(state.workspace, call.var.caller, named(call)));
  api.get("/api/2.0/mlflow/databricks/registered-models/get", (call) => {
    const { id, name } = seen(call.var.caller, named(call));
    return json({ registered_model_databricks: { id, name } });
  });
}

function treeRoutes(api: Api, workspace: Workspace): void {
  const at = (path: string | undefined): WorkspaceObject => {
    if (!path?.startsWith("/")) throw invalid(`Path (${path ?? ""}) doesn't start with '/'`);
    const object = workspace.byPath(path);
    if (!object) throw missing(`Path (${path}) doesn't exist.`);
    return object;
  };
  const reached = ({ req, var: { caller } }: Call): WorkspaceObject => {
    const object = at(req.query("path"));
    if (!mayTraverse(caller, object)) throw lacks(caller, "View", object);
    return object;
  };

  api.get("/api/2.0/workspace/get-status", (call) => json(status(reached(call))));

  api.get("/api/2.0/workspace/list", (call) => {
    const object = reached(call);
    const contents =
      object.type === "directories" || object.type === "repos" ? [...object.children] : [object];
    return json({
      objects: unlessEmpty(contents.filter((item) => mayTraverse(call.var.caller, item)).map(status)),
    });
  });

  api.post("/api/2.0/workspace/mkdirs", async (call) => {
    const { path } = await bodyOf(call, treeRequest);
    const { caller } = call.var;
    const nearest = (folder: string): WorkspaceObject =>
      workspace.byPath(folder) ?? (folder.startsWith("/") ? nearest(posix.dirname(folder)) : at(folder));
    const found = nearest(path);
    if (found.type !== "directories") {
      throw new ApiError(400, "RESOURCE_ALREADY_EXISTS", `Path (${found.name}) already exists.`);
    }
    if (workspace.byPath(path)) return json({});
    if (!mayManage(caller, found)) throw lacks(caller, "Manage", found);
    workspace.add({ type: "directories", name: plainPath(path), creator: caller.principal });
    return json({});
  });

  api.post("/api/2.0/workspace/delete", async (call) => {
    const { path, recursive } = await bodyOf(call, treeRequest);
    const object = at(path);
    if (isRoot(object) || object === workspace.shared) {
      throw new ApiError(400, "DIRECTORY_PROTECTED", `Folder ${path} is protected`);
    }
    if (object.children.size > 0 && !recursive && mayManage(call.var.caller, object)) {
      throw new ApiError(400, "DIRECTORY_NOT_EMPTY", `Folder (${path}) is not empty`);
    }
    return remove(workspace, call.var.caller, object);
  });
}

/** A folder shows itself to those who can see anything in it. */
function mayTraverse(caller: Caller, object: WorkspaceObject): boolean {
  return maySee(caller, object) || [...object.children].some((child) => mayTraverse(caller, child));
}

function status({ type, id, fileId, name }: WorkspaceObject): object {
  return { object_type: objectTypes[type].inTree, path: name, object_id: numeric(fileId), resource_id: id };
}

function list({ workspace, listings }: State, call: Call, objectApi: ObjectApi): Response {
  const [size = objectApi.pageSize] = SIZE_PARAMETERS.flatMap((name) => integerParameter(call, name) ?? []);
  const visible = (objects: readonly WorkspaceObject[]): WorkspaceObject[] =>
    objects.filter((object) => maySee(call.var.caller, object));
  const reply = (objects: readonly WorkspaceObject[], nextToken?: string): Response =>
    json({ [objectApi.listField]: unlessEmpty(objects.map(objectApi.describe)), next_page_token: nextToken });

  const all = workspace.live(objectApi.type);
  if (objectApi.numberedPages && size) {
    const end = (integerParameter(call, "page") ?? 1) * size;
    return reply(visible(all).slice(end - size, end));
  }
  const token = call.req.query("page_token") ?? call.req.query("next_page_token");
  const { items, nextToken } = listings.page(all, { size, token });
  return reply(visible(items), nextToken);
}

function find(workspace: Workspace, { type, byName, rpc }: ObjectApi, given: unknown): WorkspaceObject {
  if (given === undefined) throw invalid(`Missing required field: ${rpc?.keyField ?? "name"}`);
  const key = String(given);
  const object = byName ? workspace.live(type).find(({ name }) => name === key) : workspace.byId(type, key);
  if (object?.life !== "live") throw absent(type, key, object);
  return object;
}

function seen(caller: Caller, object: WorkspaceObject): WorkspaceObject {
  if (!maySee(caller, object)) throw lacks(caller, "View", object);
  return object;
}

function remove(workspace: Workspace, caller: Caller, object: WorkspaceObject): Response {
  if (!mayManage(caller, object)) throw lacks(caller, "Manage", object);
  workspace.delete(object);
  return json({});
}
