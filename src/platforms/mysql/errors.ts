import { Fault, type FaultOptions, isFault } from "../../engine/fault.ts";
import type { Server } from "./context.ts";
import { sqlOf } from "./model.ts";
import type { MysqlStep } from "./steps/statement.ts";

/** The server refused a statement. Those before it in the same round trip have been carried out. */
export class ServerError extends Error {
  readonly errno: number;
  readonly index: number;

  constructor(message: string, errno: number, index: number) {
    super(message);
    this.errno = errno;
    this.index = index;
  }
}

interface Explanation extends FaultOptions {
  readonly errnos: readonly number[];
  readonly summary: string;
  readonly advice: string;
}

const DENIED = [1044, 1045, 1142, 1143, 1227, 1370, 1698];
const SYNTAX = 1064;

const EXPLANATIONS: readonly Explanation[] = [
  {
    errnos: DENIED,
    summary: "The operator lacks the right to do this",
    advice:
      "To grant or revoke a privilege it needs that privilege and GRANT OPTION, there or at a wider level. " +
      "Accounts need CREATE USER, and a role needs ADMIN OPTION, or ROLE_ADMIN on MySQL. Nobody may grant on information_schema.",
    at: ["grants"],
  },
  {
    errnos: [3879],
    summary: "The operator cannot revoke a privilege that is partially revoked from itself",
    advice:
      "It stays granted. Revoke it as an account without that restriction, or drop and create the grantee.",
    at: ["grants"],
  },
  {
    errnos: [1290, 1836, 1792],
    summary: "The server is read-only",
    advice: "Point the endpoint at the primary, or switch read_only off.",
  },
  {
    errnos: [1146],
    summary: "The table does not exist",
    advice: "Create it first, or correct its name.",
    at: ["object"],
  },
  {
    errnos: [1305],
    summary: "The routine does not exist",
    advice: "Create it first, or correct its name.",
    at: ["object"],
  },
  {
    errnos: [1054],
    summary: "The column does not exist",
    advice: "Add it first, or correct its name.",
    at: ["grants"],
  },
  {
    errnos: [1961, 4027],
    summary: "The roles would form a cycle",
    advice: "Remove one of the grants.",
    at: ["grants"],
  },
  {
    errnos: [1524],
    summary: "The server has not loaded the plugin",
    advice: "Load it, or use another.",
    at: ["plugin"],
  },
  {
    errnos: [1819],
    summary: "The server's policy refuses the password",
    advice: "Choose a stronger one.",
    at: ["subject"],
  },
  {
    errnos: [3628],
    summary: "The role is mandatory",
    advice: "Take it out of mandatory_roles first.",
    at: ["subject"],
  },
  {
    errnos: [4006],
    summary: "The account is the definer of a view, routine, trigger or event",
    advice: "Give those another definer, or drop them, first.",
    at: ["subject"],
  },
  {
    errnos: [1115, 1253, 1273],
    summary: "The character set or collation is not valid",
    advice: "SHOW COLLATION lists the pairs that this server has.",
    at: ["encoding"],
  },
  {
    errnos: [1141, 1147, 1403, 1133, 1410, 1962, 3523],
    summary: "The account or its grants changed after they were read",
    advice: "Run again. If the grant tables were edited by hand, run FLUSH PRIVILEGES first.",
    at: ["grants"],
  },
];

const EXISTS: Omit<Explanation, "errnos"> = {
  summary: "It already exists",
  advice: "Grantwise never takes over what it did not create.",
  kind: "exists",
  at: ["subject"],
};

export function writeFault(error: unknown, steps: readonly MysqlStep[], server: Server): unknown {
  const step = error instanceof ServerError && steps[error.index];
  if (!step) return error;
  const { errno } = error;
  const exists = step.text.startsWith("CREATE") && (errno === 1396 || errno === 1007);
  const explained = exists ? EXISTS : EXPLANATIONS.find(({ errnos }) => errnos.includes(errno));
  // A syntax error quotes what follows it, which may be another statement's password.
  const said = errno === SYNTAX ? "The statement is not valid here." : error.message;
  return new Fault(
    explained?.summary ?? "The server refused a statement",
    `As ${sqlOf(server.caller)}:\n  ${step.text}\nError ${errno}: ${said}\n${explained?.advice ?? ""}`.trimEnd(),
    { at: explained ? explained.at : ["subject"], kind: explained?.kind },
  );
}

export function isDenied(error: unknown): boolean {
  return error instanceof ServerError && DENIED.includes(error.errno);
}

export function defaultRolesHidden({ caller }: Server): Fault {
  return new Fault(
    `${sqlOf(caller)} may not read default roles`,
    `Have an administrator run: GRANT SELECT ON mysql.* TO ${sqlOf(caller)}`,
  );
}

export function readFault(error: unknown, { caller }: Server): unknown {
  if (isFault(error) || !(error instanceof ServerError)) return error;
  const said = `Error ${error.errno}: ${error.message}`;
  if (!isDenied(error)) return new Fault("The server's grants could not be read", said);
  return new Fault(
    `${sqlOf(caller)} may not read the grant tables`,
    `${said}\nHave an administrator run: GRANT SELECT ON mysql.* TO ${sqlOf(caller)}`,
  );
}
