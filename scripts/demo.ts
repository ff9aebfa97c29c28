/** `npm start`: tours a policy on the sandbox, which needs only Node, and then runs the Terraform examples. */
import { join } from "node:path";
import { buildOnce } from "../test/support/built.ts";
import { scratch } from "../test/support/scratch.ts";
import { runExamples } from "./demo/examples.ts";
import { heading } from "./demo/narration.ts";
import { tour } from "./demo/tour.ts";

const folder = await scratch("demo");
try {
  console.log(heading("Building Grantwise"));
  const { cli, mirror } = await buildOnce(join(folder.path, "built"));
  await tour(cli, folder.path, console.log);
  await runExamples(mirror, folder.path, console.log);
  console.log(heading("Done. Nothing is left running. docs/cli.md and docs/terraform.md say how to go on."));
} catch (error) {
  console.error(error);
  process.exitCode = 1;
} finally {
  await folder.remove();
}
