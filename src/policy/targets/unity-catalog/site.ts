import { databricksClient } from "../../../connect/databricks/client.ts";
import { readDirectory } from "../../../connect/databricks/directory.ts";
import { isRefusal } from "../../../connect/databricks/errors.ts";
import type { DatabricksSettings } from "../../../connect/databricks/settings.ts";
import { Fault, isFault } from "../../../engine/fault.ts";
import type { Platform } from "../../../engine/platform.ts";
import { identityOf } from "../../../platforms/unity-catalog/access.ts";
import { findMetastore } from "../../../platforms/unity-catalog/client.ts";
import { type Declaration, parseGrant } from "../../../platforms/unity-catalog/declaration.ts";
import { securableName } from "../../../platforms/unity-catalog/describe.ts";
import { refusalFault } from "../../../platforms/unity-catalog/errors.ts";
import { Inventory, isListable } from "../../../platforms/unity-catalog/inventory.ts";
import { type CatalogContext, unitOf } from "../../../platforms/unity-catalog/model.ts";
import { SECURABLE_TYPES, type Securable } from "../../../platforms/unity-catalog/securables.ts";
import type { Site } from "../../dialect.ts";
import { literalOf } from "../../names.ts";
import { access, whoCan } from "./answers.ts";
import { granteeLookUp } from "./grantees.ts";
import { objectOf, objectOfFact, principalOf, securableOf } from "./names.ts";
import { inspectable, matching, surveyAll, surveyObjects } from "./survey.ts";

/** It has the audit log and the bills, so a line's `*` never reaches into it. */
const SYSTEM_CATALOG = /^system(\.|$)/;

/** Where the workspace does not say which it uses. Only the grants on the metastore itself need its id. */
const UNNAMED_METASTORE: Securable = { type: "metastore", name: "" };

export async function connect(
  platform: Platform<Declaration, CatalogContext>,
  settings: DatabricksSettings,
  signal: AbortSignal,
): Promise<Site<Declaration, CatalogContext>> {
  const client = await databricksClient(settings, signal);
  const { name: identity, groups } = await client.caller();
  const metastore = await findMetastore(client).catch((error: unknown) => {
    const fault = refusalFault(error, "read", { type: "metastore", name: "of this workspace" });
    if (isFault(fault, "unreachable") || !isRefusal(error)) throw fault;
    return UNNAMED_METASTORE;
  });
  const inventory = new Inventory(client, (unit) => platform.read(unit));
  const workspace = { inventory, metastore, caller: identityOf(identity, groups) };
  const spelling = granteeLookUp(client, inventory);
  /** The units of the last survey. */
  let surveyed = new Set<string>();

  return {
    // Workspaces that share a metastore share its grants.
    server: metastore === UNNAMED_METASTORE ? client.host : securableName(metastore),
    identity,

    async list(selector) {
      const [first] = selector.path;
      const isSystem = ({ type, name }: Securable): boolean =>
        SECURABLE_TYPES[type].parts !== undefined && SYSTEM_CATALOG.test(name);
      const found = await matching(workspace, selector);
      return found.filter((each) => (first && literalOf(first)) || !isSystem(each)).map(objectOf);
    },
    async survey({ objects }) {
      // What `owns` names must be readable. Without names, it is whatever the operator can see.
      const { securables, unseen } = objects
        ? await surveyObjects(workspace, objects)
        : await inspectable(workspace, await surveyAll(workspace));
      surveyed = new Set(securables.map(unitOf));
      const probes = securables.map(
        ({ type, name }): Declaration => ({
          securable: { type, name },
          grants: [],
          about: "securable",
          authoritative: true,
        }),
      );
      return { probes, unseen };
    },

    async declare({ to, on, privileges, additive }) {
      const securable = securableOf(on, metastore);
      if (!additive && !isListable(securable) && !surveyed.has(unitOf(securable))) {
        throw new Fault(
          `No listing shows ${securableName(securable)}`,
          "Deleting this line would revoke nothing. Name the object itself under owns.objects, or add additive: true.",
        );
      }
      const grant = parseGrant({ principal: await spelling(to, securable), privileges });
      return [{ securable, grants: [grant], about: "principals", authoritative: !additive }];
    },
    spell: ({ to, on, name }) => ({ to: principalOf(to), on: objectOfFact(on), privilege: name }),

    whoCan: async (object, privilege) =>
      whoCan(workspace, await readDirectory(client, "account"), object, privilege),
    access: async (matches, reach) =>
      access(workspace, await readDirectory(client, "account"), matches, reach),
    resources: (entries) =>
      entries.map(({ to, on }) => ({
        type: "databricks_grant",
        id: `${on.kind === "connection" ? "foreign_connection" : on.kind}/${securableOf(on, metastore).name}/${to}`,
      })),
  };
}
