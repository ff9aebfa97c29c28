import { type Settings, Switches } from "../switches.ts";
import { Metastore } from "./catalog/metastore.ts";
import { Credentials } from "./identity/credentials.ts";
import { Directory } from "./identity/directory.ts";
import { Listings } from "./listings.ts";
import { type DatabricksSwitches, databricksSwitches } from "./switches.ts";
import { Workspace } from "./workspace/workspace.ts";

/** Everything that the service holds. */
export interface State {
  readonly workspaceId: string;
  readonly switches: DatabricksSwitches;
  readonly listings: Listings;
  readonly directory: Directory;
  readonly credentials: Credentials;
  readonly workspace: Workspace;
  readonly metastore: Metastore;
}

export interface StateOptions {
  readonly workspaceId?: string;
  readonly switches?: Settings<typeof databricksSwitches>;
  /** Of OAuth tokens. The default is an hour. */
  readonly tokenLifetimeSeconds?: number;
}

/** A new workspace: only the built-in groups and objects, and an empty metastore. */
export function emptyState(options: StateOptions): State {
  const switches = new Switches(databricksSwitches, options.switches);
  // Beyond 2^53 and odd, so that a client which reads one as a double gets it wrong.
  let lastId = 2n ** 53n + 999n;
  const nextId = (): string => {
    lastId += 2n;
    return String(lastId);
  };
  const directory = new Directory(nextId);
  return {
    workspaceId: options.workspaceId ?? "1234567890123456",
    switches,
    listings: new Listings(switches),
    directory,
    credentials: new Credentials(options.tokenLifetimeSeconds ?? 3600),
    workspace: new Workspace(directory, nextId),
    metastore: new Metastore(nextId),
  };
}
