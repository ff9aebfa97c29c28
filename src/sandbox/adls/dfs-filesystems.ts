/** Calls on a filesystem as a whole. Only a key or a role allows them; no ACL does, except for listing paths. */
import { demand, Level } from "./access.ts";
import { formatMode } from "./acl.ts";
import {
  booleanParameter,
  type Call,
  checkConditions,
  continuationAt,
  etagOf,
  filesystemOf,
  header,
  idShower,
  pageSize,
  type Reply,
  resumePoint,
  revisionHeaders,
} from "./call.ts";
import { refuse } from "./errors.ts";
import { Filesystem } from "./filesystem.ts";
import { nextRevision, type PathNode, splitPath } from "./tree.ts";

const MAX_LISTED = 5000;
const PROPERTY = /^[A-Za-z_]\w*=([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;
/** Milliseconds from 1601, where Windows file times begin, to 1970. */
const FILE_TIME_OFFSET_MS = 11_644_473_600_000;

export function createFilesystem(call: Call): Reply {
  const { account, caller, filesystemName: name } = call;
  demand(caller.level >= Level.contributor);
  if (account.filesystems.has(name)) refuse("FilesystemAlreadyExists");
  const refusalsLeft = account.beingDeleted.get(name) ?? 0;
  if (refusalsLeft > 0) {
    account.beingDeleted.set(name, refusalsLeft - 1);
    refuse("FilesystemBeingDeleted");
  }
  const filesystem = new Filesystem(caller, account.hierarchical, call.switches);
  filesystem.properties = sentProperties(call);
  filesystem.encryptionScope = header(call, "x-ms-default-encryption-scope") || filesystem.encryptionScope;
  account.filesystems.set(name, filesystem);
  return { status: 201, headers: commonHeaders(filesystem) };
}

export function getFilesystemProperties(call: Call): Reply {
  const filesystem = open(call, Level.reader);
  const headers = {
    ...commonHeaders(filesystem),
    "x-ms-properties": filesystem.properties,
    "x-ms-default-encryption-scope": filesystem.encryptionScope,
  };
  return { status: 200, headers };
}

/** Replaces them all, so a request without the header erases them. */
export function setFilesystemProperties(call: Call): Reply {
  const filesystem = open(call, Level.contributor);
  filesystem.properties = sentProperties(call);
  filesystem.revision = nextRevision();
  return { status: 200, headers: revisionHeaders(filesystem.revision) };
}

/** Whatever it holds goes with it. */
export function deleteFilesystem(call: Call): Reply {
  open(call, Level.contributor);
  call.account.filesystems.delete(call.filesystemName);
  if (call.switches.get("slowFilesystemDelete")) call.account.beingDeleted.set(call.filesystemName, 2);
  return { status: 202 };
}

export function listFilesystems(call: Call): Reply {
  demand(call.caller.level >= Level.reader);
  const from = call.query.get("continuation") ?? "";
  const names = [...call.account.filesystems.keys()].sort().filter((name) => name >= from);
  const size = pageSize(call, "maxresults", MAX_LISTED);
  const filesystems = names.slice(0, size).map((name) => ({ name }));
  return { status: 200, headers: { "x-ms-continuation": names[size] }, body: { filesystems } };
}

export function listPaths(call: Call): Reply {
  if (!call.query.has("recursive")) refuse("MissingRequiredQueryParameter", "recursive");
  const recursive = booleanParameter(call, "recursive");
  const size = pageSize(call, "maxresults", MAX_LISTED);
  const filesystem = filesystemOf(call);
  const top = filesystem.open(call.caller, "list", splitPath(call.query.get("directory") ?? ""));
  const showId = idShower(call);
  const paths: object[] = [];
  for (const node of top.walk(resumePoint(call, top), recursive ? undefined : 1)) {
    // A directory is not in its own listing, but a file is.
    if (node === top && node.kind === "directory") continue;
    if (paths.length === size) return { status: 200, headers: continuationAt(node), body: { paths } };
    if (recursive && node.kind === "directory") demand(filesystem.allows(call.caller, "list", node));
    paths.push({ ...listItem(node), ...(filesystem.hierarchical && listedProtection(node, showId)) });
  }
  return { status: 200, body: { paths } };
}

/** Every value is a string, even a number or a boolean. */
function listItem(node: PathNode): Record<string, string | undefined> {
  return {
    name: node.path,
    isDirectory: node.kind === "directory" ? "true" : undefined,
    etag: etagOf(node.revision),
    contentLength: String(node.content.length),
    lastModified: new Date(node.revision.modified).toUTCString(),
    creationTime: `${node.created + FILE_TIME_OFFSET_MS}0000`,
    expiryTime: "0",
  };
}

function listedProtection({ protection }: PathNode, showId: (id: string) => string): Record<string, string> {
  const { owner, group, acl, sticky } = protection;
  return { owner: showId(owner), group: showId(group), permissions: formatMode(acl, sticky) };
}

function open(call: Call, level: Level): Filesystem {
  demand(call.caller.level >= level);
  const filesystem = filesystemOf(call);
  checkConditions(call, filesystem.revision);
  return filesystem;
}

function commonHeaders({ revision, hierarchical }: Filesystem): Record<string, string> {
  return { ...revisionHeaders(revision), "x-ms-namespace-enabled": String(hierarchical) };
}

function sentProperties(call: Call): string {
  const properties = header(call, "x-ms-properties")?.split(/, */).filter(Boolean) ?? [];
  if (!properties.every((property) => PROPERTY.test(property))) refuse("InvalidPropertyName");
  return properties.join(",");
}
