import { Fault } from "../../engine/fault.ts";
import { ServerError } from "./errors.ts";
import type { Line } from "./link.ts";

const PATIENCE_SECONDS = 600;
/** Galera clusters refuse GET_LOCK: MariaDB with the first, and Percona XtraDB Cluster with the second. */
const NO_LOCKS = [1235, 1105];

/** Runs `work` under an advisory lock that every Grantwise on this server takes before it reads to write. */
export async function locked<T>(line: Line, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  for (let waited = 0; !(await tryLock(line)); waited += 1) {
    signal.throwIfAborted();
    if (waited < PATIENCE_SECONDS) continue;
    throw new Fault(
      "Another run has held the server's lock for 10 minutes",
      "SELECT IS_USED_LOCK('grantwise') gives its connection. Let it finish, or end it, and run again.",
      { kind: "unreachable" },
    );
  }
  try {
    return await work();
  } finally {
    // Nobody need wait for the answer, and a lost connection has released it already.
    line.query(["DO RELEASE_LOCK('grantwise')"]).catch(() => undefined);
  }
}

async function tryLock(line: Line): Promise<boolean> {
  try {
    const [[row] = []] = await line.query(["SELECT IF(GET_LOCK('grantwise', 1), 'Y', 'N') taken"]);
    return row?.taken === "Y";
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    if (NO_LOCKS.includes(error.errno)) return true;
    throw new Fault("The server's lock could not be taken", `Error ${error.errno}: ${error.message}`);
  }
}
