import { flaky } from "../mishaps.ts";
import { choice, flag } from "../switches.ts";

/**
 * What AWS leaves undocumented. A "narrower grant" is a tag policy on another account's tags whose
 * expression is not one that was shared. Principal + Resource never lists it, which is proven.
 */
export const lakeFormationSwitches = {
  narrowerUnfiltered: flag("A listing with no filter shows a narrower grant.", true),
  narrowerByType: flag("A listing by an LF_TAG_POLICY type shows a narrower grant.", true),
  narrowerByResource: flag("A listing by Resource alone shows a narrower grant."),
  narrowerOnlyIn: choice(
    "The only listing that shows a narrower grant, whatever the three switches above say.",
    ["off", "resource", "no-listing"],
    "off",
  ),
  narrowerCatalogId: choice("The CatalogId on a narrower grant's row.", ["producer", "consumer"], "producer"),
  policyType: choice("What ResourceType LF_TAG_POLICY lists.", ["both", "database-only"], "both"),
  foreignCatalogListing: choice(
    "A listing whose top-level CatalogId is another account.",
    ["refused", "empty"],
    "refused",
  ),
  pages: choice(
    "A page ends with each phase, only when it is full, or after three rows with empty pages between.",
    ["phased", "full", "ragged"],
    "phased",
  ),
  defaultPageSize: choice("Rows in a page when MaxResults is absent.", [100, 10], 100),
  listingLagMs: choice("How long a write takes to reach the listings.", [0, 1500], 0),
  lastUpdated: flag("Rows carry LastUpdated and LastUpdatedBy.", true),
  expandAll: choice(
    "What is listed beside ALL on a table: nothing, a column row for SELECT, or every permission.",
    ["off", "select", "every"],
    "off",
  ),
  columnSets: choice("How column lists from separate grants list.", ["merged", "apart"], "merged"),
  tagValues: choice("How tag values from separate grants list.", ["apart", "merged"], "apart"),
  tagRowPerPermission: flag("A grant on an LF-tag lists as one row per permission."),
  tagCase: choice("How tag keys and values are listed.", ["lower", "as-created"], "lower"),
  nameCase: choice("Database, table and column names in requests.", ["folded", "exact"], "folded"),
  locationSlash: choice("A trailing slash on a location.", ["dropped", "kept", "added"], "dropped"),
  columnGrantOption: flag("SELECT on some columns can carry the grant option.", true),
  optionOnlyRevoke: choice(
    "A revoke with grant options and no permissions.",
    ["drops-option", "drops-both", "refused"],
    "drops-option",
  ),
  revokeKeepsOption: flag("Revoking a permission alone leaves its grant option behind."),
  mixedRevoke: choice(
    "A revoke that names both held and unheld permissions.",
    ["refused", "takes-held"],
    "refused",
  ),
  catalogGrantLingers: flag("A revoked CREATE_DATABASE stays in the effective listing."),
  regrantsOutliveShare: flag("The consumer's own grants stay when the share is withdrawn."),
  batchOrder: choice("The order in which a batch is applied.", ["given", "reversed"], "given"),
  oversizeBatch: choice("A batch of more than 20 entries.", ["refused", "extras-fail"], "refused"),
  conflictAfterWriteMs: choice("How long a finished write still conflicts with the next.", [0, 100], 0),
  sessionIdentity: choice("Which ARN GetDataLakePrincipal gives for a session.", ["role", "session"], "role"),
  deniedStatus: choice("The HTTP status of AccessDeniedException.", [400, 403], 400),
  throttleEveryFifth: choice(
    "Every 5th Lake Formation call is throttled with this error.",
    ["off", "ThrottlingException", "InvalidInputException"],
    "off",
  ),
  flaky,
};
