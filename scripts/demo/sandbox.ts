import { offerings } from "../../src/sandbox/offerings.ts";
import { type Environment, openSandbox } from "../../src/sandbox/sandbox.ts";

/** Gives `work` the variables that lead to fresh simulators, with their default logins. */
export async function inSandbox<T>(work: (env: Environment) => Promise<T>): Promise<T> {
  const sandbox = await openSandbox(offerings, { logins: [], switches: [] }, {});
  try {
    return await work(sandbox.changes);
  } finally {
    await sandbox.close();
  }
}
