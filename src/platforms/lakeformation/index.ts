import { awsSettings } from "../../connect/aws/settings.ts";
import type { PlatformEntry } from "../entry.ts";
import type { Declaration } from "./declaration.ts";
import type { LakeContext } from "./model.ts";

export const lakeFormation: PlatformEntry<Declaration, LakeContext, typeof awsSettings> = {
  connection: "aws",
  description: "An AWS account, for Lake Formation.",
  settings: awsSettings,
  open: async (settings, signal) => (await import("./platform.ts")).openLakeFormation(settings, signal),
};
