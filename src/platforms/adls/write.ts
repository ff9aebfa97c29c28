import { jsonOf } from "../../connect/azure/http.ts";
import { notEmptyFault } from "../../engine/change.ts";
import { Fault, firstBulleted, isFault } from "../../engine/fault.ts";
import { pause } from "../../engine/pause.ts";
import { formatAcl } from "./acl/entries.ts";
import { type Dfs, LIST_PAGE } from "./client/dfs.ts";
import { ACCOUNT_KEY_SCOPE } from "./declaration.ts";
import { codeOf, PURPOSES, unintelligible } from "./errors.ts";
import type { AccessControl, Request } from "./steps.ts";
import type { Walk } from "./tree.ts";

const FILESYSTEM = { resource: "filesystem" };
/** The name of a deleted filesystem is held for 30 seconds or more. */
const NAME_HELD_MS = 600_000;
/** The most that the service takes in one recursive call. */
const WALK_PAGE = 2000;

interface WalkReply {
  readonly directoriesSuccessful: number | string;
  readonly filesSuccessful: number | string;
  readonly failureCount: number | string;
  readonly failedEntries: readonly { readonly name: string; readonly errorMessage: string }[];
}

export async function write(dfs: Dfs, request: Request): Promise<void> {
  const isRoot = dfs.at.path === "";
  switch (request.call) {
    case "create":
      return isRoot
        ? createFilesystem(dfs, request.properties, request.encryptionScope)
        : createDirectory(dfs);
    case "delete":
      return isRoot ? deleteFilesystem(dfs, request.force) : deleteDirectory(dfs, request.force);
    case "setProperties": {
      const headers = { "x-ms-properties": request.properties || undefined };
      return void (await dfs.send({
        method: "PATCH",
        query: FILESYSTEM,
        headers,
        purpose: "changeFilesystem",
      }));
    }
    case "setAccessControl":
      return setAccessControl(dfs, request);
    case "walk":
      return walk(dfs, request);
  }
}

function alreadyThere({ name }: Dfs): Fault {
  return new Fault(`${name} already exists`, "Something else has just created it.", {
    kind: "exists",
    at: ["subject"],
  });
}

async function createFilesystem(
  dfs: Dfs,
  properties: string | undefined,
  scope: string | undefined,
): Promise<void> {
  const headers = {
    "x-ms-properties": properties || undefined,
    "x-ms-default-encryption-scope": scope === ACCOUNT_KEY_SCOPE ? undefined : scope,
  };
  const deadline = Date.now() + NAME_HELD_MS;
  for (let delay = 100; ; delay = Math.min(delay * 2, 5_000)) {
    const reply = await dfs.send({
      method: "PUT",
      query: FILESYSTEM,
      headers,
      purpose: "changeFilesystem",
      expecting: [409],
    });
    const code = codeOf(reply);
    if (reply.status !== 409 || (code.endsWith("AlreadyExists") && reply.repeated)) return;
    if (code.endsWith("AlreadyExists")) throw alreadyThere(dfs);
    if (!code.endsWith("BeingDeleted") || Date.now() > deadline) throw dfs.fault(reply, "changeFilesystem");
    await pause(delay, dfs.signal);
  }
}

/** Without the condition, the service would overwrite what is there. */
async function createDirectory(dfs: Dfs): Promise<void> {
  const headers = { "if-none-match": "*" };
  const reply = await dfs.send({
    method: "PUT",
    query: { resource: "directory" },
    headers,
    purpose: "change",
    expecting: [409],
  });
  if (reply.status !== 409) return;
  if (codeOf(reply) !== "PathAlreadyExists") throw dfs.fault(reply, "change");
  if (!reply.repeated) throw alreadyThere(dfs);
}

/** The service checks nothing. Empty directories are not data, and creating `a/b` leaves an `a` behind. */
async function deleteFilesystem(dfs: Dfs, force: boolean): Promise<void> {
  const file = force ? undefined : await firstFile(dfs);
  if (file) throw notEmptyFault(dfs.name, `files, such as ${file}`);
  await dfs.send({ method: "DELETE", query: FILESYSTEM, purpose: "changeFilesystem", expecting: [404] });
}

async function firstFile(dfs: Dfs): Promise<string | undefined> {
  try {
    for await (const { kind, path } of dfs.descendants(LIST_PAGE)) if (kind === "file") return path;
    return undefined;
  } catch (error) {
    if (!isFault(error) || error.kind || dfs.signal.aborted) throw error;
    throw new Fault(`${dfs.name} may hold data`, error.message, { kind: "holds-data", at: ["subject"] });
  }
}

/** The same call deletes a file, whatever is in it. */
async function deleteDirectory(dfs: Dfs, force: boolean): Promise<void> {
  if (!force && (await dfs.kind()) === "file") throw notEmptyFault(dfs.name, "data, as it is now a file");
  const query = { recursive: String(force) };
  for await (const reply of dfs.pages({
    method: "DELETE",
    query,
    purpose: "change",
    expecting: [404, 409],
  })) {
    if (codeOf(reply) === "DirectoryNotEmpty") throw notEmptyFault(dfs.name, "files or directories");
    if (reply.status === 409) throw dfs.fault(reply, "change");
  }
}

async function setAccessControl(dfs: Dfs, { acl, owner, group }: AccessControl): Promise<void> {
  await dfs.send({
    method: "PATCH",
    query: { action: "setAccessControl" },
    headers: { "x-ms-acl": acl, "x-ms-owner": owner, "x-ms-group": group },
    purpose: owner || group ? "setOwner" : "setAcl",
  });
}

/** The service answers 200 when a path fails, and may then give no token. */
async function walk(dfs: Dfs, { mode, entries }: Walk): Promise<void> {
  const query = { action: "setAccessControlRecursive", mode, maxRecords: String(WALK_PAGE) };
  const headers = { "x-ms-acl": mode === "remove" ? Object.keys(entries).join(",") : formatAcl(entries) };
  for await (const reply of dfs.pages({ method: "PATCH", query, headers, purpose: "setAcl" })) {
    const body = jsonOf<WalkReply>(reply) ?? {};
    const failedEntries = body.failedEntries ?? [];
    // The specification makes every member optional.
    if ((body.failureCount ?? body.directoriesSuccessful ?? body.filesSuccessful) === undefined)
      throw unintelligible(dfs.name, "It counts no paths");
    if (Number(body.failureCount ?? 0) === 0 && failedEntries.length === 0) continue;
    const failures = failedEntries.map(({ name, errorMessage }) => `${name}: ${errorMessage}`);
    throw new Fault(
      `The recursive change of ${dfs.name} stopped part of the way`,
      `The service could not change:${firstBulleted(failures)}\nEach path needs room for the entries, and the login needs ${PURPOSES.setAcl[1]}. Run it again to finish.`,
      { at: ["recursive"] },
    );
  }
}
