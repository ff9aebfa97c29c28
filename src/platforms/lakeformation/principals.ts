import { Fault } from "../../engine/fault.ts";

/** While it holds ALL on an object, IAM alone decides who reaches that object. */
export const IAM_ALLOWED_PRINCIPALS = "IAM_ALLOWED_PRINCIPALS";

const ARN =
  /^arn:[\w-]+:(?:iam::\d{12}:(?:role|user|group|saml-provider)|sts::\d{12}:federated-user|organizations::\d{12}:(?:organization|ou)|(?:identitystore|quicksight):[\w-]*:\d*:(?:user|group))\/.+$/;
const IDENTITY =
  /^arn:[\w-]+:(?:iam|sts)::(\d{12}):(?:assumed-(role)\/([^/]+)\/.*|(role|user)\/(?:.*\/)?([^/]+))$/;

/** Puts the two built-in principals in their own case, and checks nothing. */
export function respelt(name: string): string {
  if (name.toUpperCase() === IAM_ALLOWED_PRINCIPALS) return IAM_ALLOWED_PRINCIPALS;
  return name.replace(/^(\d{12}):IAMPrincipals$/i, (_, account: string) => everyoneIn(account));
}

export function principalName(text: string): string {
  const name = respelt(text.trim());
  if (name === IAM_ALLOWED_PRINCIPALS || /^\d{12}(:IAMPrincipals)?$/.test(name) || ARN.test(name))
    return name;
  throw new Fault(
    `${JSON.stringify(text)} is no Lake Formation principal`,
    "Give the ARN of a role (not of its session), user, SAML, QuickSight or Identity Center user or group, " +
      `organization or unit; an account's 12 digits (not its root); <account>:IAMPrincipals; or ${IAM_ALLOWED_PRINCIPALS}.`,
    { at: ["grantee"] },
  );
}

/** Equal for a role and its sessions. A session's ARN lacks the role's path, but a name is unique in its account. */
export function identityOf(arn: string): string {
  return IDENTITY.exec(arn)?.slice(1).filter(Boolean).join("/").toLowerCase() ?? arn;
}

export function accountIn(arn: string): string {
  return arn.split(":")[4] ?? "";
}

export function everyoneIn(account: string): string {
  return `${account}:IAMPrincipals`;
}
