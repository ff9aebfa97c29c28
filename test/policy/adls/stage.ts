import type { PolicyStage } from "../../conformance/policy-stage.ts";
import type { AdlsStage } from "../../platforms/adls/stage.ts";
import { ANALYST, ANALYSTS, AUDITORS, ETL, FS } from "../../platforms/adls/support.ts";

const path = `${FS}/main`;
const on = { path };
const LINES = {
  first: { to: `group:${ANALYSTS}`, on, privileges: ["r-x"] },
  second: { to: `user:${ANALYST}`, on, privileges: ["rw-"], future: true },
  third: { to: `group:${AUDITORS}`, on, privileges: ["r--"] },
};
const WORDS = { first: [" Execute", "READ "], second: ["w", "r"], third: ["read"] };

export function adlsPolicyStage(stage: AdlsStage): PolicyStage {
  const gate = { path: `${FS}/gate` };
  stage.adls.lake.addDirectory(`${path}/stubborn`, { owner: stage.adls.lake.get(path)?.owner });
  return {
    stage,
    platform: "adls",
    owns: { objects: [on] },
    selection: { objects: [`path:${path}`] },
    line: (grant) => LINES[grant],
    respelt: (grant) => ({
      ...LINES[grant],
      to: ` ${LINES[grant].to.toUpperCase().replace(":", ": ")}`,
      on: "Path: DataLake/scratch/main/",
      privileges: WORDS[grant],
    }),
    async refusedLine() {
      stage.refuseWrites("/stubborn");
      return { ...LINES.second, on: { path: `${path}/stubborn` } };
    },
    object: `path:${path}`,
    principal: LINES.first.to,
    soleRoute: {
      owns: { principals: [ETL], objects: [gate] },
      demoting: { to: `user:${ETL}`, on: gate, privileges: ["read"] },
    },
  };
}
