import { ApiError, denied, invalid, missing } from "../errors.ts";
import type { Caller } from "../identity/directory.ts";
import { objectTypes, type Segment } from "./object-types.ts";
import type { WorkspaceObject } from "./workspace.ts";

/** Jobs and clusters report absence as a bad request. */
export function absent(type: Segment, id: string, remembered?: WorkspaceObject): ApiError {
  if (type === "clusters" && remembered?.life === "purged") {
    const message = `Cannot access cluster ${id} that was terminated or unpinned more than 30 days ago.`;
    return new ApiError(400, "INVALID_STATE", message);
  }
  if (type === "clusters") return invalid(`Cluster ${id} does not exist`);
  if (type === "jobs") return invalid(`Job ${id} does not exist.`);
  return missing(`${remembered?.label ?? objectTypes[type].label} ${id} does not exist`);
}

export function lacks(caller: Caller, right: "Manage" | "View", object: WorkspaceObject): ApiError {
  const what =
    object.type === "jobs" ? `Job with ID: ElasticJobId(${object.id})` : `${object.label} ${object.id}`;
  return denied(
    `${caller.principal.name} does not have ${right} permissions on ${what}. Please contact the owner or an administrator for access.`,
  );
}
