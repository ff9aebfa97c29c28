import type { TestContext } from "vitest";
import { type Adls, type AdlsOptions, objectId } from "../../../src/sandbox/adls/index.ts";
import type { Grant, Held, Stage } from "../../conformance/stage.ts";
import {
  ANALYST,
  ANALYSTS,
  AUDITORS,
  acl,
  BASE,
  connecting,
  directory,
  ETL,
  FS,
  isWrite,
  sandbox,
  urlId,
  withKey,
} from "./support.ts";

const ENTRIES = {
  first: `group:${ANALYSTS}:r-x`,
  second: `default:user:${ANALYST}:rw-`,
  third: `group:${AUDITORS}:r--`,
  outside: `group:${AUDITORS}:-w-`,
};
const ORDER = Object.keys(ENTRIES) as Held[];

export interface AdlsStage extends Stage {
  readonly adls: Adls;
  refuseWrites(path: string): void;
}

/** Without a login, the operator is given the key. */
export async function adlsStage({ onTestFinished }: TestContext, options: AdlsOptions): Promise<AdlsStage> {
  const { login = "contributor" } = options;
  const adls = await sandbox(options, onTestFinished);
  const { lake, tenant, mishaps } = adls;
  const owner = objectId(login);
  lake.edit(FS, { owner, acl: "other::--x" });
  for (const name of ["main", "other", "gate"]) lake.addDirectory(`${FS}/${name}`, { owner });

  const placeOf = (held: Held) => `${FS}/${held === "outside" ? "other" : "main"}`;
  const entriesAt = (held: Held) => lake.acl(placeOf(held)).split(",");
  const held = () => ORDER.filter((each) => entriesAt(each).includes(ENTRIES[each]));
  const text = (grants: readonly Grant[]) => grants.map((each) => ENTRIES[each]).join();
  const settings = options.login
    ? connecting(adls, login, { operator: ETL })
    : withKey(adls, { operator: ETL });
  const refuseWrites = (path: string) =>
    void mishaps.inject(
      { kind: "status", status: 403 },
      { when: (request) => isWrite(request) && request.url.includes(path) },
    );

  return {
    adls,
    refuseWrites,
    options: settings,
    overwrites: true,
    grantsArgument: "path",
    importId: urlId("scratch/main"),
    block: (grants) => acl("main", text(grants)),
    respelt: (grants) =>
      acl("/main/", `${BASE},mask::r-x,${text(grants).replace(/[\da-f-]{36}/g, (id) => id.toUpperCase())}`),
    label: (each) => ENTRIES[each],

    held: async () => held(),
    grantByHand: async (each) => lake.mergeAcl(placeOf(each), ENTRIES[each]),
    revokeByHand: async (each) =>
      lake.edit(placeOf(each), {
        acl: entriesAt(each)
          .filter((entry) => entry !== ENTRIES[each])
          .join(),
      }),
    async watch(work) {
      const states: Held[][] = [];
      let written = false;
      // What a write left is seen when the next request arrives.
      const note = (isWriting: boolean) => {
        if (written) states.push(held());
        written = isWriting;
        return false;
      };
      mishaps.inject({ kind: "html" }, { when: (request) => note(isWrite(request)) });
      await work();
      mishaps.clear();
      note(false);
      return { states };
    },

    async denyReads() {
      tenant.account("datalake").firewalled = true;
      return async () => void Object.assign(tenant.account("datalake"), { firewalled: false });
    },
    async loseNextReply() {
      mishaps.inject({ kind: "lost-reply" }, { when: isWrite, times: 1 });
      return settings;
    },
    async refusedBlock() {
      refuseWrites("/other");
      return acl("other", ENTRIES.first);
    },
    newcomer: () => Promise.reject(new Error("The service takes any object id")),

    async soleRoute() {
      // The identity that applies next owns a directory, which it reaches through one entry.
      lake.mergeAcl(`${FS}/gate`, `user:${ETL}:r-x`);
      lake.addDirectory(`${FS}/gate/own`, { owner: ETL });
      return {
        owning: acl("gate", `user:${ETL}:r-x`),
        demoting: acl("gate", `user:${ETL}:r--`),
        operatorCanManage: async () =>
          (["list", "setAcl"] as const).every((operation) =>
            lake.can(tenant.principal("etl"), operation, `${FS}/gate/own`),
          ),
      };
    },
    entity: async () => ({
      block: directory("ledger"),
      exists: async () => lake.get(`${FS}/ledger`) !== undefined,
      createByHand: async () => lake.addDirectory(`${FS}/ledger`),
      fill: async () => lake.addFile(`${FS}/ledger/entries.csv`),
    }),
  };
}
