// Installs every program that the tests use, or those named, ahead of time.
import { PROGRAM_NAMES, program } from "../test/support/programs.ts";

const wanted = process.argv.slice(2);
const unknown = wanted.filter((name) => !PROGRAM_NAMES.some((known) => known === name));
if (unknown.length > 0) {
  console.error(`Unknown program: ${unknown.join(", ")}. Choose from ${PROGRAM_NAMES.join(", ")}.`);
  process.exit(1);
}

for (const name of PROGRAM_NAMES.filter((known) => wanted.length === 0 || wanted.includes(known))) {
  try {
    console.log(`${name}: ${(await program(name)).path}`);
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
}
