/** The simulator and the generated paths, in a process of their own. */
import { objectId, startAdls } from "../src/sandbox/adls/index.ts";

export const FILESYSTEM = "bench";
const ROOT = `datalake/${FILESYSTEM}`;
const FILES_PER_DIRECTORY = 1000;

export interface RemoteLake {
  details(): {
    env: Record<string, string>;
    url: string;
    certificate: string;
    accountId: string;
    token: string;
  };
  /** An empty filesystem, with a directory `tree` of this many paths if there are any. */
  reset(treeSize: number): void;
  /** Each path that has named entries, with them. */
  held(): string[];
  paths(): string[];
  requests(): number;
}

export const READERS = objectId("analysts");

export async function serve(latencyMs: number): Promise<RemoteLake> {
  const adls = await startAdls({ latencyMs });
  const { lake, tenant, tokens, env, url, certificate } = adls;
  const token = (): string => tokens.issue(tenant.principal("data-owner"), "https://storage.azure.com");
  lake.addFilesystem(ROOT);
  const below = (): { path: string; acl: string }[] =>
    [...lake.walk(ROOT)]
      .slice(1)
      .map(({ location, acl }) => ({ path: location.slice(ROOT.length + 1), acl }));
  return {
    details: () => ({
      env: { ...env },
      url,
      certificate,
      accountId: tenant.account("datalake").id,
      token: token(),
    }),
    reset(treeSize) {
      lake.remove(ROOT);
      lake.addFilesystem(ROOT, { acl: "other::--x" });
      if (treeSize > 0) lake.addDirectory(`${ROOT}/tree`);
      for (let index = 0; index < treeSize - 1; index++) {
        const directory = `${ROOT}/tree/d${Math.floor(index / FILES_PER_DIRECTORY)}`;
        if (index % FILES_PER_DIRECTORY === 0) lake.addDirectory(directory);
        else lake.addFile(`${directory}/f${index}`);
      }
    },
    held: () =>
      below().flatMap(({ path, acl }) =>
        acl.split(",").flatMap((entry) => (entry.includes("::") ? [] : `${path} ${entry}`)),
      ),
    paths: () => below().map(({ path }) => path),
    requests: () => adls.requests.length,
  };
}
