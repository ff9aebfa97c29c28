/** Calls that create, move, fill, read and delete paths. */
import type { Operation } from "./access.ts";
import { formatMode } from "./acl.ts";
import {
  booleanParameter,
  type Call,
  checkConditions,
  continuationAt,
  decodePath,
  filesystemOf,
  header,
  idShower,
  type Reply,
  revisionHeaders,
  SHORT_PAGE,
  sentAccessControl,
} from "./call.ts";
import { refuse } from "./errors.ts";
import { nextRevision, type PathNode } from "./tree.ts";

export function createPath(call: Call): Reply {
  const kind = call.query.get("resource") === "file" ? "file" : "directory";
  const umask = header(call, "x-ms-umask");
  if (umask !== undefined && !/^[0-7]{4}$/.test(umask)) refuse("InvalidHeaderValue", "x-ms-umask");
  const node = filesystemOf(call).create(
    call.caller,
    call.names,
    { ...sentAccessControl(call), kind, umask: umask === undefined ? undefined : Number.parseInt(umask, 8) },
    (existing) => checkDestination(call, existing),
  );
  return { status: 201, headers: revisionHeaders(node.revision) };
}

export function renamePath(call: Call): Reply {
  const source = header(call, "x-ms-rename-source") ?? refuse("MissingRequiredQueryParameter", "resource");
  const [filesystemName, ...names] = decodePath(source);
  if (filesystemName !== call.filesystemName) {
    refuse("InvalidHeaderValue", "The sandbox moves paths only within a filesystem.");
  }
  const filesystem = filesystemOf(call);
  const node = filesystem.open(call.caller, "move", names, "SourcePathNotFound");
  filesystem.move(call.caller, node, call.names, (existing) => checkDestination(call, existing));
  return { status: 201, headers: revisionHeaders(node.revision) };
}

export function getStatus(call: Call): Reply {
  const node = openPath(call, "inspect");
  return { status: 200, headers: { ...pathHeaders(call, node), "x-ms-resource-type": node.kind } };
}

export function readFile(call: Call): Reply {
  const node = openPath(call, "read");
  return {
    status: 200,
    headers: { ...pathHeaders(call, node), "x-ms-resource-type": node.kind },
    body: node.content,
  };
}

/** Data must arrive in order here, although the service takes it in any order. */
export function appendToFile(call: Call): Reply {
  const file = openEndOfFile(call);
  file.pending = Buffer.concat([file.pending, call.body]);
  return { status: 202 };
}

export function flushFile(call: Call): Reply {
  const file = openEndOfFile(call);
  file.content = Buffer.concat([file.content, file.pending]);
  file.pending = Buffer.alloc(0);
  file.revision = nextRevision();
  return { status: 200, headers: revisionHeaders(file.revision) };
}

export function deletePath(call: Call): Reply {
  const recursive = booleanParameter(call, "recursive");
  if (call.names.length === 0) refuse("InvalidUri", "The root directory cannot be deleted.");
  const node = openPath(call, recursive ? "delete" : "move");
  if (!recursive && !node.isEmpty) refuse("DirectoryNotEmpty");
  if (call.switches.get("shortPages")) {
    const [, ...children] = node.walk([], 1);
    for (const child of children.slice(0, SHORT_PAGE)) child.detach();
    const next = children[SHORT_PAGE];
    if (next) return { status: 200, headers: continuationAt(next) };
  }
  node.detach();
  return { status: 200 };
}

export function openPath(call: Call, operation: Operation): PathNode {
  const node = filesystemOf(call).open(call.caller, operation, call.names);
  checkConditions(call, node.revision);
  return node;
}

export function pathHeaders(call: Call, { revision, protection }: PathNode): Record<string, string> {
  if (!call.account.hierarchical) return revisionHeaders(revision);
  const showId = idShower(call);
  return {
    ...revisionHeaders(revision),
    "x-ms-owner": showId(protection.owner),
    "x-ms-group": showId(protection.group),
    "x-ms-permissions": formatMode(protection.acl, protection.sticky),
  };
}

/** Without `If-None-Match: *`, whatever is there is overwritten. */
function checkDestination(call: Call, existing: PathNode | undefined): void {
  if (existing && header(call, "if-none-match") === "*") refuse("PathAlreadyExists");
  checkConditions(call, existing?.revision);
}

function openEndOfFile(call: Call): PathNode {
  const file = openPath(call, "append");
  if (file.kind !== "file") refuse("PathConflict");
  const position = call.query.get("position") ?? refuse("MissingRequiredQueryParameter", "position");
  if (Number(position) !== file.content.length + file.pending.length) refuse("InvalidFlushPosition");
  return file;
}
