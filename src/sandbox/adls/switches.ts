import { flaky } from "../mishaps.ts";
import { choice, flag, type Switches } from "../switches.ts";

export const adlsSwitches = {
  defaultBaseFromOldAccess: flag(
    "Unsent default base entries copy the access ACL as it was before the request.",
  ),
  defaultBaseFromOldDefault: flag("Unsent default base entries keep their values if there is a default ACL."),
  defaultOnlyKeepsAccess: flag(
    "A write of default entries alone keeps the named access entries and the mask.",
  ),
  modifyKeepsMask: flag("A recursive modify leaves an unsent mask as it is."),
  recreateKeepsAcl: flag("Creating a directory that exists keeps its ACL and owner."),
  createMergesAcl: flag("An ACL sent with a create is merged into the inherited one."),
  fileMaskKeepsExecute: flag("A new file inherits its mask with `x`."),
  maskLimitsOther: flag("The mask limits `other::` too."),
  aclCallsSkipAncestors: flag("Reading or setting an ACL needs no `x` on the ancestors."),
  unchangedOwnerAllowed: flag("Resending the current owner or group needs no extra right."),
  shuffleEntries: flag("Named entries come back in another order on each read."),
  upperCaseIds: flag("Ids come back in upper case."),
  stickyInAcl: flag("`x-ms-acl` shows the sticky bit as `t` or `T` on `other::`."),
  shortPages: flag("A listing, a recursive call or a recursive delete handles two items, and ARM lists one."),
  tokenAfterFailure: flag("A recursive call that stops at a failure still gives a continuation token."),
  duplicateWritesPartly: flag("An ACL with a repeated entry is refused, but stored up to the repeat."),
  slowFilesystemDelete: flag("The name of a deleted filesystem is refused for the next two creates."),
  limitCodeSpeltRight: flag("Too many entries give `InvalidAccessControlList`, spelt correctly."),
  aclErrorStatus: choice(
    "The status for missing base entries, a bad id or a default ACL on a file.",
    [400, 409],
    400,
  ),
  flatAccountError: choice(
    "The code for an ACL call without a hierarchical namespace.",
    ["HierarchicalNamespaceNotEnabled", "EndpointUnsupportedAccountFeatures"],
    "HierarchicalNamespaceNotEnabled",
  ),
  // Storage throttles with 503 and never with 429.
  flaky: choice(flaky.description, ["off", "503", "503-retry-after"], "off"),
};

export type AdlsSwitches = Switches<typeof adlsSwitches>;
