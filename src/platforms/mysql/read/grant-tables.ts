import type { Line } from "../client/line.ts";
import { isDenied, readFault } from "../errors.ts";
import { storedAccount } from "../model.ts";
import type { Focus } from "./focus.ts";
import { accountsIn } from "./greeting.ts";
import { queriesFor, type Source } from "./queries.ts";
import { shownGrants } from "./shown-grants.ts";
import type { Tables } from "./snapshot.ts";

/** What is still asked for where the other tables are closed. */
const OPEN_SOURCES: readonly Source[] = ["accounts", "databases", "contents", "columns"];

/** Fetches the grant tables' rows: in bulk where it may, and otherwise through SHOW GRANTS. */
export class GrantTables {
  #areClosed = false;

  async read(line: Line, focus: Focus | undefined): Promise<Tables> {
    try {
      if (this.#areClosed) return await readShown(line, focus);
      return await select(line, focus, () => true).catch(async (error: unknown) => {
        if (!isDenied(error) || line.server.flavor !== "mysql") throw error;
        const tables = await readShown(line, focus);
        this.#areClosed = true;
        return tables;
      });
    } catch (error) {
      throw readFault(error, line.server);
    }
  }
}

async function select(
  line: Line,
  focus: Focus | undefined,
  isWanted: (source: string) => boolean,
): Promise<Tables> {
  const queries = Object.entries(queriesFor(line.server.flavor, focus)).filter(([source]) =>
    isWanted(source),
  );
  const results = await line.query(queries.map(([, sql]) => sql));
  return Object.fromEntries(queries.map(([source], index) => [source, results[index]]));
}

async function readShown(line: Line, focus: Focus | undefined): Promise<Tables> {
  const { server } = line;
  const [open, [[session] = []]] = await Promise.all([
    select(line, focus, (source) => OPEN_SOURCES.some((each) => each === source)),
    line.query(["SELECT NULLIF(CURRENT_ROLE(), 'NONE') roles"]),
  ]);
  const wanted = new Set(focus?.grantees.map(({ key }) => key));
  const grantees = (open.accounts ?? []).filter(
    (row) => !focus || wanted.has(storedAccount(server, row.user ?? "", row.host ?? "").key),
  );
  // The roles that the caller's login activated are the nearest thing to its default ones.
  const [user = "", host = ""] = server.caller.path;
  const defaultRoles = accountsIn(session?.roles ?? "").map(({ path: [role = "", role_host = ""] }) => ({
    user,
    host,
    role,
    role_host,
  }));
  return { ...open, ...(await shownGrants(line.query, grantees)), defaultRoles, hidesDefaultRoles: true };
}
