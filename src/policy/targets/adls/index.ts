import type { Declaration } from "../../../platforms/adls/declaration.ts";
import { adls } from "../../../platforms/adls/index.ts";
import type { AdlsContext } from "../../../platforms/adls/model.ts";
import type { Dialect } from "../../dialect.ts";
import { check } from "./declare.ts";
import { isGrantee, parentsOf } from "./names.ts";

export const dialect: Dialect<Declaration, AdlsContext, typeof adls.settings> = {
  entry: adls,
  kinds: {
    path: {
      description: "A filesystem's root, a directory or a file.",
      parts: ["account", "filesystem", "path"],
      separator: "/",
      nests: true,
    },
  },
  options: {
    future: { type: "flag", description: "The default entry, which new paths below inherit." },
    recursive: { type: "flag", extends: true, description: "Every path that is below it now gets it too." },
    traverse: {
      type: "flag",
      extends: true,
      description: "Adds the --x that is needed on each directory above.",
    },
    masked: { type: "flag", description: "Grants nothing. These may stay while the mask holds them back." },
  },

  principal: (text) =>
    text
      .toLowerCase()
      .replace(/\s*:\s*/g, ":")
      .replace(/^other:+$/, "other"),
  aliases: (principal) => [principal.slice(principal.indexOf(":") + 1)],
  isReserved: (principal) => !isGrantee(principal),

  normalize: (_, path) => path.map((part, index) => (index < 2 ? part.toLowerCase() : part)),
  parents: parentsOf,

  check,
  connect: async (platform, settings, signal) =>
    (await import("./site.ts")).connect(platform, settings, signal),
};
