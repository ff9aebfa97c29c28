/** The dfs endpoint, path-style: `/account/filesystem/path`. */
import { randomUUID } from "node:crypto";
import { authenticate, queryOf } from "./authenticate.ts";
import { type Call, decodePath, type Reply } from "./call.ts";
import { type Cloud, originOf } from "./cloud.ts";
import { getAccessControl, setAccessControl, setAccessControlRecursive } from "./dfs-acls.ts";
import {
  createFilesystem,
  deleteFilesystem,
  getFilesystemProperties,
  listFilesystems,
  listPaths,
  setFilesystemProperties,
} from "./dfs-filesystems.ts";
import {
  appendToFile,
  createPath,
  deletePath,
  flushFile,
  getStatus,
  readFile,
  renamePath,
} from "./dfs-paths.ts";
import { type ErrorCode, refuse, StorageError } from "./errors.ts";
import { checkFilesystemName } from "./filesystem.ts";
import { TENANT_ID } from "./tenant.ts";
import { STORAGE_AUDIENCE } from "./tokens.ts";

type Operations = Readonly<Record<string, (call: Call) => Reply>>;

const FILESYSTEM_OPERATIONS: Operations = {
  "PUT resource=filesystem": createFilesystem,
  "HEAD resource=filesystem": getFilesystemProperties,
  "PATCH resource=filesystem": setFilesystemProperties,
  "DELETE resource=filesystem": deleteFilesystem,
  "GET resource=filesystem": listPaths,
};

const PATH_OPERATIONS: Operations = {
  "PUT resource=directory": createPath,
  "PUT resource=file": createPath,
  PUT: renamePath,
  GET: readFile,
  HEAD: getStatus,
  DELETE: deletePath,
  "HEAD action=getStatus": getStatus,
  "HEAD action=getAccessControl": getAccessControl,
  "PATCH action=setAccessControl": setAccessControl,
  "PATCH action=setAccessControlRecursive": setAccessControlRecursive,
  "PATCH action=append": appendToFile,
  "PATCH action=flush": flushFile,
};

/** The service is known to send these codes, but not with which status. */
const OF_UNKNOWN_STATUS: readonly ErrorCode[] = [
  "SetAclMissingAces",
  "InvalidNamedUserOrNamedGroup",
  "DefaultAclOnFileNotAllowed",
];

export async function answerDfs(request: Request, cloud: Cloud): Promise<Response> {
  // With the body read first, an operation runs to its end before another begins.
  const body = Buffer.from(await request.arrayBuffer());
  try {
    return respond(request, perform(request, body, cloud));
  } catch (error) {
    if (!(error instanceof StorageError)) throw error;
    const status = OF_UNKNOWN_STATUS.includes(error.code)
      ? cloud.switches.get("aclErrorStatus")
      : error.status;
    return dfsError(request, error, status);
  }
}

export function dfsError(request: Request, { code, message }: StorageError, status: number): Response {
  const challenge = `Bearer authorization_uri=${originOf(request)}/${TENANT_ID}/oauth2/authorize resource_id=${STORAGE_AUDIENCE}`;
  const headers = { "x-ms-error-code": code, "www-authenticate": status === 401 ? challenge : undefined };
  return respond(request, {
    status,
    headers,
    body: status === 304 ? undefined : { error: { code, message } },
  });
}

function perform(request: Request, body: Buffer, cloud: Cloud): Reply {
  const [, accountName = "", encodedName = "", ...path] = new URL(request.url).pathname.split("/");
  const account = cloud.tenant.accounts.get(accountName) ?? refuse("ResourceNotFound");
  const filesystemName = decodePath(encodedName).join("/");
  const caller = authenticate(request, account, filesystemName, cloud);
  const query = queryOf(request.url);
  const call = { ...cloud, request, query, caller, account, filesystemName, names: [], body };
  if (filesystemName === "" && request.method === "GET" && query.get("resource") === "account")
    return listFilesystems(call);
  checkFilesystemName(filesystemName);

  const selectors = ["resource", "action"].filter((name) => query.has(name));
  const key = [request.method, ...selectors.map((name) => `${name}=${query.get(name)}`)].join(" ");
  const names = decodePath(path.join("/"));
  const operation =
    (names.length === 0 ? FILESYSTEM_OPERATIONS[key] : undefined) ??
    // Without a slash after it, the name means the filesystem and not its root directory.
    (path.length > 0 ? PATH_OPERATIONS[key] : refuse("InvalidUri")) ??
    refuse("InvalidQueryParameterValue", `The sandbox does not serve ${key}.`);
  return operation({ ...call, names });
}

function respond(request: Request, { status, headers, body }: Reply): Response {
  const json = body !== undefined && !Buffer.isBuffer(body);
  const all = {
    ...headers,
    "content-type": json ? "application/json;charset=utf-8" : body && "application/octet-stream",
    "x-ms-request-id": randomUUID(),
    "x-ms-version": request.headers.get("x-ms-version"),
    "x-ms-client-request-id": request.headers.get("x-ms-client-request-id"),
  };
  return new Response(json ? JSON.stringify(body) : body, {
    status,
    headers: Object.entries(all).filter((pair): pair is [string, string] => typeof pair[1] === "string"),
  });
}
