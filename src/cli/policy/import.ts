import { withConnections } from "../../policy/connection.ts";
import { holdings } from "../../policy/entries.ts";
import { bareTarget, policyText, type Selection } from "../../policy/import.ts";
import { UNSEEN } from "../../policy/report.ts";
import { printable } from "../../support/printable.ts";
import { resourcesHcl } from "../render/hcl.ts";
import { paintFor, print, problemLines } from "../render/text.ts";

/** A module may list its providers only once, so the list itself cannot be printed. */
const NEEDS_PROVIDER = '# These need the provider: run "grantwise install", and declare it as that shows.';

interface ImportFlags extends Selection {
  readonly platform: string;
  readonly format: string;
}

export async function runImport(flags: ImportFlags): Promise<void> {
  const target = await bareTarget(flags.platform, flags);
  const warn = (summary: string, detail: string): void =>
    print(process.stderr, problemLines("warning", { summary, detail }, paintFor(process.stderr)));
  await withConnections({}, async (connect) => {
    const connected = await connect(target);
    const found = await holdings(connected, connected.scope);
    // Whoever applies the file later may see more, and would revoke it.
    print(
      process.stdout,
      found.unseen.map((detail) => printable(`# ${UNSEEN}. ${detail}`)),
    );
    if (flags.format === "hcl") {
      const { importAll } = await import("./resources.ts");
      const resources = await connected.site.resources(found.entries, found.accounts);
      print(process.stdout, [NEEDS_PROVIDER, "", ...resourcesHcl(await importAll(resources, warn))]);
    } else {
      print(process.stdout, policyText(connected, found).trimEnd().split("\n").map(printable));
    }
    for (const detail of found.unseen) warn(UNSEEN, detail);
    if (found.entries.length === 0)
      warn("No access was found", "Check the selection, and the server that the environment names.");
  });
}
