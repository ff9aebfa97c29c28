import { Fault, MissingGrantee } from "../../engine/fault.ts";
import type { Refusal } from "./client.ts";
import type { Grant } from "./declaration.ts";
import { nameOf } from "./describe.ts";
import { type Operator, targetRef } from "./model.ts";

/** IAM takes about ten seconds to tell Lake Formation of a new role. A new registration lags too. */
const NEWCOMER_MS = 30_000;

const STANDINGS: Record<Operator["standing"], string> = {
  admin: "is a data lake administrator, so check the name, and the share if it is another account's",
  "read-only admin": "is a read-only administrator, who can grant nothing",
  ordinary: "is not a data lake administrator, so it needs the grant option",
  unknown: "may not read the data lake settings, so it is not known to be an administrator",
};

export function revokedNothing({ message }: Refusal): boolean {
  return message.includes("No permissions revoked");
}

export function lacksGrantee({ message }: Refusal): boolean {
  return message.includes("Invalid principal");
}

export function lacksTarget({ name, message }: Refusal): boolean {
  return (
    name === "EntityNotFoundException" ||
    /non-existent column|Cell Filter not found|register the S3 path/.test(message)
  );
}

export function isAbsentOrForbidden({ message }: Refusal): boolean {
  return message.includes("Resource does not exist or requester is not authorized");
}

export function writeFault(
  refusal: Refusal,
  action: "grant" | "revoke",
  grant: Grant,
  caller: Operator,
): Fault {
  const { principal, target, permissions, options } = grant;
  const object = nameOf(targetRef("", target));
  const what = (permissions.length > 0 ? permissions : options).join(", ");
  const summary = `Cannot ${action} ${what} on ${object}`;
  const said = `For ${principal}, Lake Formation answered ${refusal.name}: ${refusal.message}\n`;
  const fault = (advice: string, at: string): Fault => new Fault(summary, said + advice, { at: [at] });

  if (lacksGrantee(refusal)) {
    const detail = `Lake Formation did not know it within ${NEWCOMER_MS / 1000} seconds, so nothing was granted on ${object}.`;
    return new MissingGrantee(principal, detail, { patienceMs: NEWCOMER_MS, at: ["grantee"] });
  }
  if (refusal.message.includes("register the S3 path")) {
    const detail = `${said}It was not registered within ${NEWCOMER_MS / 1000} seconds.`;
    return new MissingGrantee(object, detail, { summary, patienceMs: NEWCOMER_MS, at: ["object"] });
  }
  if (refusal.message.includes("Invalid path for user")) {
    return fault("Write the ARN with its IAM path, as `aws iam get-role` shows it.", "grantee");
  }
  if (lacksTarget(refusal)) {
    return fault("Check the names and catalog_id. If this run creates it, add depends_on.", "object");
  }
  if (refusal.message.includes("Illegal combination")) {
    return fault("It cannot be shared while IAM_ALLOWED_PRINCIPALS holds it. Revoke that first.", "object");
  }
  if (isAbsentOrForbidden(refusal)) {
    const causes = "Either it does not exist, or the caller may not grant on it; AWS does not say which.";
    return fault(`${causes} ${caller.arn} ${STANDINGS[caller.standing]}.`, "object");
  }
  if (refusal.isDenial) {
    const needs = "IAM must allow lakeformation:GrantPermissions and lakeformation:RevokePermissions.";
    return fault(`${needs} ${caller.arn} ${STANDINGS[caller.standing]}.`, "object");
  }
  if (refusal.message.includes("Permissions modification is invalid")) {
    return fault(
      "A link takes only DESCRIBE and DROP, and a view only ALL, SELECT, DESCRIBE and DROP. Another account cannot " +
        "have DROP or ALL on a database. Some columns cannot be granted to an administrator, or beside the whole table.",
      "grants",
    );
  }
  return fault("Correct the grant, and run again.", "grants");
}
