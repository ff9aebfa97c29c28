/** Calls that read and write ACLs, one path at a time or recursively. */
import { demand } from "./access.ts";
import { type Acl, BASE_TAGS, formatAcl, isNamed, NO_ENTRIES, parseAcl } from "./acl.ts";
import { modifyAcl, removeFromAcl, replaceAcl } from "./acl-rules.ts";
import {
  booleanParameter,
  type Call,
  continuationAt,
  filesystemOf,
  header,
  idShower,
  pageSize,
  type Reply,
  requireHierarchy,
  resumePoint,
  revisionHeaders,
  sentAccessControl,
} from "./call.ts";
import { openPath, pathHeaders } from "./dfs-paths.ts";
import { refuse, StorageError } from "./errors.ts";
import type { PathNode } from "./tree.ts";

const MAX_RECORDS = 2000;

/** The reply does not say whether the path is a file or a directory. */
export function getAccessControl(call: Call): Reply {
  requireHierarchy(call);
  const node = openPath(call, "inspect");
  const acl = formatAcl(node.protection.acl, {
    showId: idShower(call),
    arrange: call.switches.get("shuffleEntries") ? shuffled : undefined,
    sticky: node.protection.sticky && call.switches.get("stickyInAcl"),
  });
  return { status: 200, headers: { ...pathHeaders(call, node), "x-ms-acl": acl } };
}

/** The ETag stays as it is, so `If-Match` cannot detect somebody else's edit of the ACL. */
export function setAccessControl(call: Call): Reply {
  requireHierarchy(call);
  const node = openPath(call, "setAcl");
  if (call.switches.get("duplicateWritesPartly")) storeUpToDuplicate(call, node);
  const sent = sentAccessControl(call);
  if (Object.values(sent).every((value) => value === undefined)) refuse("MissingRequiredHeader", "x-ms-acl");
  filesystemOf(call).setAccessControl(call.caller, node, sent);
  return { status: 200, headers: revisionHeaders(node.revision) };
}

/** Answers 200 even when a path fails. Without `forceFlag` it then stops, and gives no token. */
export function setAccessControlRecursive(call: Call): Reply {
  requireHierarchy(call);
  const change = recursiveChange(call);
  const force = booleanParameter(call, "forceflag");
  const size = pageSize(call, "maxrecords", MAX_RECORDS);
  const filesystem = filesystemOf(call);
  const top = filesystem.open(call.caller, "inspect", call.names);

  const done = { directory: 0, file: 0 };
  const failedEntries: { errorMessage: string; name: string; type: string }[] = [];
  let next: PathNode | undefined;
  for (const node of top.walk(resumePoint(call, top))) {
    const stopped = failedEntries.length > 0 && !force;
    if (stopped || done.directory + done.file + failedEntries.length === size) {
      if (!stopped || call.switches.get("tokenAfterFailure")) next = node;
      break;
    }
    try {
      demand(filesystem.allows(call.caller, "setAcl", node));
      filesystem.storeAcl(node, change(node));
      done[node.kind] += 1;
    } catch (error) {
      if (!(error instanceof StorageError)) throw error;
      failedEntries.push({
        errorMessage: error.message,
        name: node.path || "/",
        type: node.kind.toUpperCase(),
      });
    }
  }
  const body = {
    directoriesSuccessful: done.directory,
    failedEntries,
    failureCount: failedEntries.length,
    filesSuccessful: done.file,
  };
  return { status: 200, headers: next && continuationAt(next), body };
}

/** Checks the request as a whole, and gives the new ACL of each path. Files pass over default entries. */
function recursiveChange(call: Call): (node: PathNode) => Acl {
  const mode = call.query.get("mode") ?? refuse("MissingRequiredQueryParameter", "mode");
  if (mode !== "set" && mode !== "modify" && mode !== "remove") refuse("InvalidQueryParameterValue", "mode");
  const text = header(call, "x-ms-acl") ?? refuse("MissingRequiredHeader", "x-ms-acl");
  const sent = parseAcl(text, call.tenant.resolveId, { bare: mode === "remove" });
  if (mode === "remove" && ![...sent.access.keys(), ...sent.defaults.keys()].every(isNamed)) {
    refuse("RemoveAclNotAllowed");
  }
  if (mode === "set" && sent.access.size > 0 && !BASE_TAGS.every((tag) => sent.access.has(tag))) {
    refuse("SetAclMissingAces");
  }
  const rule = { set: replaceAcl, modify: modifyAcl, remove: removeFromAcl }[mode];
  const sentTo = { directory: sent, file: { ...sent, defaults: NO_ENTRIES } };
  return (node) => rule(node.protection.acl, sentTo[node.kind], call.switches);
}

function storeUpToDuplicate(call: Call, node: PathNode): void {
  const entries = header(call, "x-ms-acl")?.split(",") ?? [];
  const tags = entries.map((entry) => entry.slice(0, entry.lastIndexOf(":")).toLowerCase());
  const repeat = tags.findIndex((tag, at) => tags.indexOf(tag) < at);
  if (repeat < 0) return;
  const acl = parseAcl(entries.slice(0, repeat).join(), call.tenant.resolveId);
  filesystemOf(call).setAccessControl(call.caller, node, { acl });
}

function shuffled(tags: string[]): string[] {
  return tags
    .map((tag) => ({ tag, rank: Math.random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ tag }) => tag);
}
