import { flaky } from "../mishaps.ts";
import { choice, flag, type Switches } from "../switches.ts";

export const databricksSwitches = {
  creatorKeepsManage: flag("A cluster's creator gets CAN_MANAGE back after every write."),
  aclOutlivesObject: flag("The permissions of a deleted object stay readable."),
  patchLowersLevel: flag("A PATCH of permissions can lower a principal's level.", true),
  repeatedPrincipal: choice("What two levels for one principal do.", ["last-wins", "refused"], "last-wins"),
  restrictWorkspaceAdmins: flag("An admin can give a job to nobody but itself."),
  meListsAllGroups: flag("The caller's record lists nested and account-only groups too."),
  staleReads: choice("How many reads after a write still show the earlier access.", [0, 2], 0),
  grantsForNonManager: choice(
    "What a caller who may not manage a securable sees of its grants.",
    ["own", "own-and-groups", "forbidden"],
    "own",
  ),
  effectiveExpandsGroups: flag("Effective permissions of one principal include those of its groups."),
  privilegeRewrites: flag("Old privilege names, such as USAGE, are stored as new ones, not refused.", true),
  lowerCasePrivileges: flag("Privileges in lower case are accepted."),
  atomicChanges: flag("A refused change of grants undoes the earlier changes of its request.", true),
  pages: choice(
    "Pages are full, hold two items, or alternate with empty ones.",
    ["full", "short", "empty"],
    "full",
  ),
  shuffledPrincipals: flag("Each read lists principals in another order."),
  textErrors: flag("Errors come as `CODE: message`, not as JSON."),
  flaky,
};

export type DatabricksSwitches = Switches<typeof databricksSwitches>;
